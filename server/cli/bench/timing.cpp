#include "cli/bench/timing.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace voxcast::bench {

Time after(Time time, double seconds) {
    return time + std::chrono::round<Clock::duration>(std::chrono::duration<double>(seconds));
}

double millisecondsBetween(Time from, Time to) {
    return std::chrono::duration<double, std::milli>(to - from).count();
}

double percentile(std::vector<double> values, double fraction) {
    if (values.empty()) return std::numeric_limits<double>::quiet_NaN();
    const double rank = std::max(1.0, std::ceil(fraction * static_cast<double>(values.size())));
    const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(rank) - 1;
    std::ranges::nth_element(values, chosen);
    return *chosen;
}

Time Link::carry(std::size_t bytes, Time now) {
    const double seconds = bitsPerSecond_ > 0 ? 8 * static_cast<double>(bytes) / bitsPerSecond_ : 0;
    freeAt_ = after(std::max(freeAt_, now), seconds);
    return after(freeAt_, delaySeconds_);
}

void ViewLog::sent(const View& view) {
    awaited_.push_back(view);
    if (view.measured) ++awaitedMeasured_;
}

std::optional<ViewLog::View> ViewLog::shown(std::int64_t id, Time now) {
    std::optional<View> newest;
    for (; !awaited_.empty() && awaited_.front().id <= id; awaited_.pop_front()) {
        newest = awaited_.front();
        const double delayMs = millisecondsBetween(newest->due, now);
        if (newest->measured) {
            delaysMs_.push_back(delayMs);
            --awaitedMeasured_;
        } else {
            worstUnmeasuredMs_ = std::max(worstUnmeasuredMs_, delayMs);
        }
    }
    return newest;
}

double Pace::secondsAt(std::int64_t tick) const {
    return (static_cast<double>(tick) + phase) / rate;
}

bool Pace::pausesAt(std::int64_t tick) const {
    const double cycle = dragSeconds + pauseSeconds;
    return std::fmod(secondsAt(tick) + phase * cycle, cycle) >= dragSeconds;
}

}  // namespace voxcast::bench
