#include "api/pacing/link_window.h"

#include <algorithm>

namespace voxcast {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr double kFirstWindowBytes = 256 * 1024;
/// The window is this much larger than the link seems to hold, so that the measured rate can grow.
constexpr double kHeadroom = 1.25;
/// No more frames than this may be unacknowledged, so that even tiny ones cannot pile up in a slow client.
constexpr std::size_t kMostFrames = 32;
/// This many paced frames may always be unacknowledged, since a client may acknowledge only some.
constexpr double kFewestFrames = 4;
constexpr double kMostFramesPerSecond = 300;
/// Once an acknowledgement is overdue by this many seconds, frames that would only queue are held back.
constexpr double kOverdue = 0.06;

double secondsOf(LinkWindow::Time time) {
    return Seconds(time.time_since_epoch()).count();
}

}  // namespace

std::span<const LinkEstimate::Sent> LinkWindow::unacknowledged() const {
    return std::span(recent_).last(lastSent_ - lastAcknowledged_);
}

double LinkWindow::bytesUnderWay(int unfinished) const {
    double bytes = recent_.back().bytes * unfinished;
    for (const auto& frame : unacknowledged()) bytes += frame.bytes;
    return bytes;
}

bool LinkWindow::hasRoom(int unfinished) const {
    if (unacknowledged().empty()) return true;
    if (unacknowledged().size() + unfinished >= kMostFrames) return false;
    return bytesUnderWay(unfinished) <
           (estimate_.known() ? kHeadroom * bytesPerSecond() * estimate_.roundTrip() : kFirstWindowBytes);
}

std::optional<LinkWindow::Time> LinkWindow::freeAt(int unfinished, Time now) const {
    const auto waiting = unacknowledged();
    if (waiting.empty()) return Time{};
    if (estimate_.known()) {
        const auto frames = static_cast<double>(waiting.size());
        const double trip = estimate_.roundTrip() + estimate_.slack();
        const bool overdue = secondsOf(now) > estimate_.drainedAt(waiting.first(1)) + trip + kOverdue;
        const double most = overdue
                                ? kFewestFrames
                                : std::min<double>(kFewestFrames + kMostFramesPerSecond * trip, kMostFrames);
        if (frames >= most || estimate_.doubtsRoundTrip()) return std::nullopt;
    } else if (!hasRoom(unfinished)) {
        return std::nullopt;
    }
    return Time(std::chrono::duration_cast<Time::duration>(Seconds(estimate_.drainedAt(waiting))));
}

std::int64_t LinkWindow::sent(std::size_t bytes, Time now) {
    recent_.push_back({static_cast<double>(bytes), secondsOf(now), unacknowledged().empty()});
    return ++lastSent_;
}

void LinkWindow::acknowledged(std::int64_t frame, Time now) {
    if (frame <= lastAcknowledged_) return;
    const std::size_t acknowledged = recent_.size() - (lastSent_ - frame);
    estimate_.observe(std::span(recent_).first(acknowledged), frame - lastAcknowledged_, secondsOf(now));
    lastAcknowledged_ = frame;
    if (acknowledged > kMostFrames) {
        recent_.erase(recent_.begin(),
                      recent_.begin() + static_cast<std::ptrdiff_t>(acknowledged - kMostFrames));
    }
}

}  // namespace voxcast
