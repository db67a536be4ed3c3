#pragma once

#include <algorithm>
#include <cstdint>

#include "net/socket.h"

// Too slow and too fast, on any clock.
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

    /// How long the count has taken over its present step.
    Clock::duration stalledFor(std::uint64_t bytes, Clock::time_point now) {
        if (bytes >= bytes_ + kStepBytes) restart(bytes, now);
        return now - since_;
    }

private:
    std::uint64_t bytes_ = 0;
    Clock::time_point since_;
};

/// Lets through a steady rate, and a second's worth at once.
class RateLimit {
public:
    explicit RateLimit(std::size_t perSecond)
        : interval_(Clock::duration(std::chrono::seconds(1)) / static_cast<Clock::rep>(perSecond)) {}

    /// Counts an event, and returns when the next may follow: no later than `now` within the limit.
    Clock::time_point count(Clock::time_point now) {
        paidUntil_ = std::max(paidUntil_, now - std::chrono::seconds(1)) + interval_;
        return paidUntil_;
    }

private:
    Clock::duration interval_;
    Clock::time_point paidUntil_ = Clock::time_point::min();
};

}  // namespace voxcast::net
