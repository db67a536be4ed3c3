#include "pacing_simulation.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxcast::simulation {
namespace {

double megapixelsOf(const FrameSpec& spec) {
    return 1e-6 * spec.size[0] * (spec.rows ? spec.rows->count : spec.size[1]);
}

/// Returns a frame's size by a fit to frames of a head CT, whose middle rows have twice the bytes of its
/// first and last.
double bytesOf(const FrameSpec& spec) {
    const double share = pixelsOf(spec.size) / (1920 * 1080);
    const double jpeg =
        (132e3 * std::pow(share, 0.8) + 1500) * std::exp((std::max(spec.quality, 50) - 85) / 55.0);
    const double whole = spec.format == ImageFormat::Png ? 1.1e6 * std::pow(share, 0.85) : jpeg;
    if (!spec.rows) return whole;
    const double middle = (spec.rows->first + spec.rows->count / 2.0) / spec.size[1];
    return 600 + whole * spec.rows->count / spec.size[1] * (0.6 + 2.4 * middle * (1 - middle));
}

}  // namespace

net::Clock::time_point at(double seconds) {
    using namespace std::chrono;
    return net::Clock::time_point(hours(1) + round<net::Clock::duration>(duration<double>(seconds)));
}

Seen Seen::between(double from, double to) const {
    Seen part;
    std::ranges::copy_if(frames, std::back_inserter(part.frames),
                         [&](const Shown& frame) { return frame.at >= from && frame.at < to; });
    return part;
}

double Seen::framesPerSecond(double from, double to) const {
    const auto moving = [](const Shown& frame) { return !frame.spec.resting; };
    return static_cast<double>(std::ranges::count_if(between(from, to).frames, moving)) / (to - from);
}

double Seen::furthestBehind(double from, double to) const {
    double furthest = 0;
    double showing = from;
    for (const Shown& frame : between(from, to).frames) {
        furthest = std::max(furthest, frame.at - showing);
        showing = std::max(from, frame.viewSentAt);
    }
    return std::max(furthest, to - showing);
}

std::vector<double> Seen::delays(const Drag& drag, double from, double to) const {
    std::vector<double> delays;
    auto frame = frames.begin();
    for (int view = 0; drag.from + view / drag.viewsPerSecond < std::min(to, drag.to); ++view) {
        const double sentAt = drag.from + view / drag.viewsPerSecond;
        while (frame != frames.end() && frame->viewSentAt < sentAt) ++frame;
        if (sentAt < from) continue;
        delays.push_back(frame == frames.end() ? std::numeric_limits<double>::infinity()
                                               : 1000 * (frame->at - sentAt));
    }
    return delays;
}

int Seen::narrowest() const {
    return std::ranges::min(frames, {}, [](const Shown& frame) { return frame.spec.size[0]; }).spec.size[0];
}

int Seen::widest() const {
    return std::ranges::max(frames, {}, [](const Shown& frame) { return frame.spec.size[0]; }).spec.size[0];
}

int Seen::changesOfSize() const {
    int changes = 0;
    for (std::size_t i = 1; i < frames.size(); ++i)
        changes += frames[i].spec.size != frames[i - 1].spec.size ? 1 : 0;
    return changes;
}

double Seen::completedAt(ImageFormat format) const {
    const auto last = std::ranges::find_if(frames, [&](const Shown& frame) {
        const FrameSpec& spec = frame.spec;
        return spec.resting && spec.format == format &&
               (!spec.rows || spec.rows->first + spec.rows->count == spec.size[1]);
    });
    return last == frames.end() ? std::numeric_limits<double>::infinity() : last->at;
}

const Link& World::Client::linkAt(double time) const {
    return std::prev(habits.links.upper_bound(time))->second;
}

void World::later(double time, std::function<void()> event) {
    events_.emplace(std::max(time, now_), std::move(event));
}

void World::add(Habits habits) {
    Client& client = clients_.emplace_back(Client{std::move(habits), Pacer(crowd_)});
    for (const Drag& drag : client.habits.drags) {
        for (int view = 0; view == 0 || drag.from + view / drag.viewsPerSecond < drag.to; ++view) {
            const double time = drag.from + view / drag.viewsPerSecond;
            later(time + client.linkAt(time).roundTrip / 2,
                  [this, &client, &drag, time] { receiveView(client, drag, time); });
        }
    }
}

double World::run() {
    while (!events_.empty()) {
        const auto event = events_.extract(events_.begin());
        now_ = event.key();
        event.mapped()();
    }
    return now_;
}

Seen World::seen(std::size_t client, const std::string& pane) const {
    Seen seen;
    std::ranges::copy_if(clients_[client].shown, std::back_inserter(seen.frames),
                         [&](const Shown& frame) { return frame.pane == pane; });
    return seen;
}

void World::receiveView(Client& client, const Drag& drag, double sentAt) {
    client.viewSentAt[drag.pane] = sentAt;
    FramePlanner& planner = client.pacer.planner(drag.pane);
    planner.viewChanged(drag.view);
    // These are the frames that a Pane gives up.
    if (planner.underWay() && (planner.underWay()->resting ||
                               4 * pixelsOf(planner.quickSize()) < client.pixelsUnderWay[drag.pane])) {
        *client.cancelled[drag.pane] = true;
        planner.abandoned();
    }
    startDueFrames(client);
}

void World::startDueFrames(Client& client) {
    const auto due = client.pacer.startDueFrames(at(now_), [&](const std::string& pane, const auto& plan) {
        client.cancelled[pane] = std::make_shared<bool>(false);
        client.pixelsUnderWay[pane] = pixelsOf(plan.spec.size);
        if (plan.ticket) crowd_->queued(*plan.ticket);
        queue_.push({{&client, pane, plan, client.viewSentAt[pane], now_, client.cancelled[pane]},
                     client.account,
                     plan.spec.resting ? WorkKind::Resting : WorkKind::Short});
    });
    drawNext();
    if (!due) return;
    const double time = std::chrono::duration<double>(*due - at(0)).count() + 1e-6;
    if (time >= client.wakeAt) return;
    client.wakeAt = time;
    later(time, [this, &client, time] {
        if (client.wakeAt != time) return;
        client.wakeAt = std::numeric_limits<double>::infinity();
        startDueFrames(client);
    });
}

double World::raysMsOf(const QueuedFrame& queued) const {
    const Habits& habits = queued.client->habits;
    const int paths = queued.plan.spec.paths;
    return habits.cost * (paths > 0 ? habits.passCost * (paths + 1) : 1) * processor_.msPerMegapixel *
           std::pow(megapixelsOf(queued.plan.spec), processor_.exponent);
}

void World::drawNext() {
    constexpr double kCancellingMs = 0.01;
    if (drawing_ || !queue_.hasWorkFor(LaneRole::Long)) return;
    drawing_ = true;
    auto turn = queue_.pop(LaneRole::Long);
    const double megapixels = megapixelsOf(turn.work.plan.spec);
    const double wholeMs = std::max(processor_.fixedMs + raysMsOf(turn.work), processor_.hostMs);
    const int tiles =
        wholeMs <= 2 * processor_.turnMs
            ? 1
            : static_cast<int>(std::ceil(std::min(wholeMs / processor_.turnMs, 4 * megapixels)));
    const double noise = std::uniform_real_distribution<>(0.9, 1.1)(random_);
    double milliseconds = *turn.work.cancelled ? kCancellingMs : noise * wholeMs / tiles;
    auto& stalls = processor_.stalls;
    if (!stalls.empty() && stalls.begin()->first <= now_)
        milliseconds += stalls.extract(stalls.begin()).mapped();
    later(now_ + milliseconds / 1000, [=, this]() mutable {
        drawing_ = false;
        queue_.finish(turn, milliseconds * processor_.hindrance);
        QueuedFrame& queued = turn.work;
        Client& client = *queued.client;
        if (!*queued.cancelled) {
            ++queued.tilesDrawn;
            queued.drawingMs += milliseconds;
            if (queued.plan.ticket)
                crowd_->drawn(*queued.plan.ticket, 1.0 * queued.tilesDrawn / tiles, at(now_));
            if (queued.tilesDrawn < tiles) {
                queue_.push(std::move(turn));
            } else {
                deliver(queued, noise);
            }
        }
        startDueFrames(client);
    });
}

void World::deliver(const QueuedFrame& queued, double noise) {
    const double totalMs = 1000 * (now_ - queued.since);
    const double ownMs = std::min(
        totalMs, queued.drawingMs * std::uniform_real_distribution<>(1, processor_.hindrance)(random_));
    const double otherMs = processor_.fixedMs + processor_.hostMs;
    const double encodeMs = ownMs * otherMs / (otherMs + raysMsOf(queued));
    Frame frame{.spec = queued.plan.spec,
                .waitMs = totalMs - ownMs,
                .renderMs = ownMs - encodeMs,
                .encodeMs = encodeMs};
    frame.image.resize(static_cast<std::size_t>(noise * queued.client->habits.detail * bytesOf(frame.spec)));
    send(queued, frame);
}

void World::send(const QueuedFrame& queued, const Frame& frame) {
    Client& client = *queued.client;
    const Habits& habits = client.habits;
    const std::int64_t number = client.pacer.finished(queued.pane, frame, at(now_));
    const double start = std::max(client.linkFreeAt, now_);
    const Link& link = client.linkAt(start);
    client.linkFreeAt = start + static_cast<double>(frame.image.size()) / link.bytesPerSecond;
    const double jitter = link.jitter * std::uniform_real_distribution<>()(random_);
    client.arrivedAt = std::max(client.arrivedAt, client.linkFreeAt + link.roundTrip / 2 + jitter);
    client.decodedAt = std::max(client.decodedAt, client.arrivedAt) + habits.decodeSeconds +
                       habits.decodeSecondsPerMegapixel * megapixelsOf(frame.spec);
    client.shown.push_back(
        {queued.pane, frame.spec, queued.plan.isFinal(frame), queued.viewSentAt, client.decodedAt});
    if (habits.acknowledgesEvery == 0) return;
    later(client.decodedAt, [this, &client, number] {
        client.lastShown = number;
        if (number % client.habits.acknowledgesEvery == 0) return acknowledge(client, number);
        later(now_ + 0.05, [this, &client, number] {
            if (client.lastShown == number) acknowledge(client, number);
        });
    });
}

void World::acknowledge(Client& client, std::int64_t frame) {
    later(now_ + client.linkAt(now_).roundTrip / 2, [this, &client, frame] {
        client.pacer.acknowledged(frame, at(now_));
        startDueFrames(client);
    });
}

}  // namespace voxcast::simulation
