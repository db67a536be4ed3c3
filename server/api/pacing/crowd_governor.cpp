#include "api/pacing/crowd_governor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxcast {
namespace {

constexpr double kCrowdFramesPerSecond = 30;
/// Frames go below the machine's fewest useful pixels only to keep up this rate.
constexpr double kLeastFramesPerSecond = 24;
/// The budget aims at this part of what the machine can draw, so that a queue drains.
constexpr double kAimedLoad = 0.96;
/// The time that all moving panes share for one frame each. A fifth is kept back for what no frame reports.
constexpr double kSharedMs = 0.8 * 1000 / kCrowdFramesPerSecond;
/// A pane counts as moving for this long after its last moving frame began.
constexpr std::chrono::milliseconds kStillMoving{200};

/// Panes that move in step queue in bursts even if the machine has time to spare. A window is therefore
/// longer than the time between two of their frames, and only a queue that outlasts it counts.
constexpr double kWindowSeconds = 0.035;
constexpr int kFewestTurns = 8;
constexpr double kHarmlessQueueMs = 3;
/// A queue is worked off in about this long, by frames that have down to half the pixels meanwhile.
constexpr double kDrainMs = 120;

double secondsBetween(CrowdGovernor::Time from, CrowdGovernor::Time to) {
    return std::chrono::duration<double>(to - from).count();
}

/// Returns the factor on the pixels that brings a load to its aim. A frame's time goes roughly with its side.
/// It may go with its pixels though, so this never gives less than half of what that would need.
double factorFor(double load) {
    const double ratio = kAimedLoad / load;
    return ratio * std::max(ratio, 0.5);
}

/// Returns the factor by which the budget has grown since it was cut. It lingers near the size that it was
/// cut to, and then soon forgets it. A cut for a slight overload has found about the right size, and is
/// trusted for up to five seconds. One for a great overload is a rough guess.
double growthAfter(double seconds, double loadAtCut) {
    const double trustedSeconds = std::max(5 * std::pow(kAimedLoad / loadAtCut, 3), 0.8);
    return std::exp(std::min(0.01 * seconds + std::pow(seconds / trustedSeconds, 5), 20.0));
}

}  // namespace

CrowdGovernor::Share CrowdGovernor::share() const {
    const std::lock_guard lock(mutex_);
    return {allowedPixels(), kSharedMs / std::max(moving_, 1), queueMs_};
}

double CrowdGovernor::steadyPixels() const {
    return budget_ * growthAfter(secondsBetween(cutAt_, now_), loadAtCut_) / std::max(moving_, 1);
}

double CrowdGovernor::allowedPixels() const {
    const double steady = steadyPixels();
    const double hurry = 1 + std::max(0.0, queueMs_ - kHarmlessQueueMs) / kDrainMs;
    return std::max(steady / std::min(hurry * hurry, 2.0), std::min(steady, machine_.fewestUsefulPixels));
}

std::uint64_t CrowdGovernor::enrol() {
    const std::lock_guard lock(mutex_);
    return ++lastPane_;
}

void CrowdGovernor::noteMoving(std::uint64_t pane, Time now) {
    const std::lock_guard lock(mutex_);
    now_ = std::max(now_, now);
    Mover& mover = movers_[pane];
    mover.movedAt = now_;
    count(mover);
    if (secondsBetween(countedAt_, now_) > kWindowSeconds) recount(now_);
}

void CrowdGovernor::count(Mover& mover) {
    if (!std::exchange(mover.counted, true)) ++moving_;
}

void CrowdGovernor::recount(Time now) {
    countedAt_ = now;
    for (auto& [pane, mover] : movers_) {
        if (!mover.queued && now - mover.movedAt > kStillMoving && std::exchange(mover.counted, false))
            --moving_;
    }
    std::erase_if(movers_,
                  [](const auto& entry) { return !entry.second.counted && entry.second.frame == 0; });
    if (backlog_ == 0) queueMs_ = 0;
}

CrowdGovernor::Ticket CrowdGovernor::started(std::uint64_t pane, double pixels, bool light) {
    const std::lock_guard lock(mutex_);
    Mover& mover = movers_[pane];
    end(mover);
    mover.light = light;
    mover.frame = ++lastFrame_;
    mover.pixels = pixels;
    mover.allowedPixels = allowedPixels();
    mover.fraction = 0;
    return {pane, mover.frame};
}

CrowdGovernor::Mover* CrowdGovernor::moverOf(Ticket ticket) {
    const auto found = movers_.find(ticket.pane);
    return found != movers_.end() && found->second.frame == ticket.frame ? &found->second : nullptr;
}

void CrowdGovernor::queued(Ticket ticket) {
    const std::lock_guard lock(mutex_);
    Mover* mover = moverOf(ticket);
    if (!mover || std::exchange(mover->queued, true)) return;
    count(*mover);
    if (mover->light) return;
    ++backlog_;
    ++window_.arrivals;
}

void CrowdGovernor::drawn(Ticket ticket, double fraction, Time now) {
    const std::lock_guard lock(mutex_);
    now_ = std::max(now_, now);
    Mover* mover = moverOf(ticket);
    if (!mover || mover->light || fraction <= mover->fraction) return;
    Window& window = window_;
    const double part = fraction - std::exchange(mover->fraction, fraction);
    ++window.turns;
    window.frames += part;
    window.logAllowed += part * std::log(mover->allowedPixels);
    window.largestPixels = std::max(window.largestPixels, mover->pixels);

    double gap = secondsBetween(std::exchange(turnAt_, now_), now_);
    if (gap > window.longestGap) std::swap(gap, window.longestGap);
    window.seconds += gap + std::max(0.0, gap - window.secondGap);
    window.secondGap = std::max(window.secondGap, gap);
    if (window.seconds >= kWindowSeconds && window.turns >= kFewestTurns)
        adjust(std::exchange(window_, {.leastBacklog = backlog_}));
}

void CrowdGovernor::finished(Ticket ticket, double waitMs) {
    const std::lock_guard lock(mutex_);
    Mover* mover = moverOf(ticket);
    if (!mover) return;
    end(*mover);
    if (mover->light) return;
    ++window_.finished;
    window_.waitMs += waitMs;
}

void CrowdGovernor::abandoned(Ticket ticket) {
    const std::lock_guard lock(mutex_);
    if (Mover* mover = moverOf(ticket)) end(*mover);
}

void CrowdGovernor::end(Mover& mover) {
    mover.frame = 0;
    if (!std::exchange(mover.queued, false) || mover.light) return;
    window_.leastBacklog = std::min(window_.leastBacklog, --backlog_);
    // A frame that had to queue may end long after it began.
    mover.movedAt = now_;
}

void CrowdGovernor::adjust(const Window& window) {
    const double drawnPerSecond = window.frames / window.seconds;
    queueMs_ = 1000 * std::max(window.leastBacklog - 1, 0) / drawnPerSecond;
    // Frames that are drawn side by side are a backlog too, but they do not wait.
    const bool waited = window.finished == 0 || window.waitMs / window.finished > kHarmlessQueueMs;
    if (!waited) queueMs_ = 0;
    if (queueMs_ <= kHarmlessQueueMs) return;

    // Panes that move seldom want only the frames that they ask for, and those that wait cannot ask.
    const auto panes = static_cast<double>(std::ranges::count_if(
        movers_, [](const auto& entry) { return entry.second.counted && !entry.second.light; }));
    const double asked = std::max(window.arrivals / window.seconds, backlog_ * kCrowdFramesPerSecond);
    const double load = std::max(std::min(asked, panes * kCrowdFramesPerSecond), 1.0) / drawnPerSecond;

    // The cut starts from the size at which the load was measured. Frames from before the last cut therefore
    // do not cause another.
    const double measuredAt = std::min(std::exp(window.logAllowed / window.frames), window.largestPixels);
    const double useful = machine_.fewestUsefulPixels;
    const double atLeastRate = measuredAt * factorFor(load * kLeastFramesPerSecond / kCrowdFramesPerSecond);
    const double pixels = std::max(measuredAt * factorFor(load), std::clamp(atLeastRate, useful / 4, useful));
    if (load <= kAimedLoad || pixels >= steadyPixels()) return;
    budget_ = pixels * std::max(moving_, 1);
    cutAt_ = now_;
    loadAtCut_ = load;
}

}  // namespace voxcast
