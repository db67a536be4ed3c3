#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

// The benchmark's arithmetic. Nothing here reads a clock.
namespace voxcast::bench {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;

Time after(Time time, double seconds);
double millisecondsBetween(Time from, Time to);

/// Returns the least value that at least `fraction` of the values do not exceed, or NaN if there are no
/// values.
double percentile(std::vector<double> values, double fraction);

/// One direction of a link: a queue without a bound, a bottleneck, and then a fixed delay.
class Link {
public:
    /// A rate of 0 means that there is no bottleneck.
    Link(double bitsPerSecond, double delaySeconds)
        : bitsPerSecond_(bitsPerSecond), delaySeconds_(delaySeconds) {}

    /// Returns when the last of `bytes` that enter now comes out.
    Time carry(std::size_t bytes, Time now);

private:
    double bitsPerSecond_;
    double delaySeconds_;
    Time freeAt_;
};

/// Follows one client's views from when they are due until they are shown or overtaken.
class ViewLog {
public:
    struct View {
        std::int64_t id = 0;
        Time due;
        Time sent;
        bool measured = false;
    };

    /// Each view must have a higher id than the one before.
    void sent(const View& view);
    /// Notes that a frame has shown the view `id`. Returns that view, unless an earlier frame has shown or
    /// overtaken it.
    std::optional<View> shown(std::int64_t id, Time now);

    [[nodiscard]] bool awaitsMeasured() const { return awaitedMeasured_ > 0; }
    [[nodiscard]] const std::vector<double>& delaysMs() const { return delaysMs_; }
    [[nodiscard]] double worstUnmeasuredMs() const { return worstUnmeasuredMs_; }

private:
    std::deque<View> awaited_;
    int awaitedMeasured_ = 0;
    std::vector<double> delaysMs_;
    double worstUnmeasuredMs_ = 0;
};

/// Says when a client sends views, and when it pauses.
struct Pace {
    /// The client sends this many views a second. With 0, each view follows the frame of the one before.
    double rate = 0;
    double dragSeconds = 1;
    double pauseSeconds = 0;
    /// This fraction, from 0 to 1, shifts the client against the others within a tick, and within a cycle of
    /// drag and pause.
    double phase = 0;

    [[nodiscard]] double secondsAt(std::int64_t tick) const;
    [[nodiscard]] bool pausesAt(std::int64_t tick) const;
};

}  // namespace voxcast::bench
