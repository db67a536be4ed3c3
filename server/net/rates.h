#pragma once

#include <algorithm>
#include <cstdint>

#include "net/socket.h"

// Measures of transfers that are too slow or too fast. The caller supplies the time.
namespace voxcast::net {

/// Tells a slow transfer from one that has stopped or only dribbles.
class Progress {
public:
    static constexpr std::uint64_t kStepBytes = 16 << 10;

    /// `bytes` is the connection's running count.
    void restart(std::uint64_t bytes, Clock::time_point now) {
        bytes_ = bytes;
        since_ = now;
    }

    /// Returns how long it has been since the count last advanced by kStepBytes.
    Clock::duration stalledFor(std::uint64_t bytes, Clock::time_point now) {
        if (bytes >= bytes_ + kStepBytes) restart(bytes, now);
        return now - since_;
    }

private:
    std::uint64_t bytes_ = 0;
    Clock::time_point since_;
};

/// Allows events at a steady rate, and a burst of one second's worth.
class RateLimit {
public:
    explicit RateLimit(std::size_t perSecond)
        : interval_(Clock::duration(std::chrono::seconds(1)) / static_cast<Clock::rep>(perSecond)) {}

    /// Counts an event, and returns when the next may follow. While the limit is kept, that is no later than
    /// `now`.
    Clock::time_point count(Clock::time_point now) {
        paidUntil_ = std::max(paidUntil_, now - std::chrono::seconds(1)) + interval_;
        return paidUntil_;
    }

private:
    Clock::duration interval_;
    Clock::time_point paidUntil_ = Clock::time_point::min();
};

}  // namespace voxcast::net
