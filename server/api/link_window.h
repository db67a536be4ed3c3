#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

#include "net/socket.h"

namespace voxcast {

/// Decides from a client's acknowledgements when its link has room for another frame. It keeps a little
/// more than the link's rate times its round trip unacknowledged, so the link is busy and no queue grows.
class LinkWindow {
public:
    using Time = net::Clock::time_point;

    /// `unfinished` frames have been started but not yet sent.
    [[nodiscard]] bool hasRoom(int unfinished) const;

    /// Returns the frame's number, from 1.
    std::int64_t sent(std::size_t bytes, Time now);

    /// Covers the earlier frames too.
    void acknowledged(std::int64_t frame, Time now);

    [[nodiscard]] std::int64_t lastSent() const { return lastSent_; }

private:
    struct Unacknowledged {
        std::int64_t frame;
        double bytes;
        Time sentAt;
        /// How much had been acknowledged when it was sent.
        double deliveredBefore;
    };

    struct RateSample {
        Time at;
        double bytesPerSecond;
    };

    [[nodiscard]] double windowBytes() const;

    std::deque<Unacknowledged> unacknowledged_;
    std::int64_t lastSent_ = 0;
    double sentBytes_ = 0;
    double deliveredBytes_ = 0;
    double lastFrameBytes_ = 0;
    /// The recent samples that no later one has beaten, so the best is first.
    std::deque<RateSample> rates_;
    double roundTripSeconds_ = 0;
    Time roundTripMeasuredAt_;
};

}  // namespace voxcast
