#pragma once

#include <cstdint>
#include <vector>

#include "api/pacing/link_estimate.h"
#include "net/socket.h"

namespace voxcast {

/// A connection's unacknowledged frames, and from them when its link has room for another.
class LinkWindow {
public:
    using Time = net::Clock::time_point;

    /// For a frame whose size is not the server's to choose: a little more than the link's rate times its
    /// round trip may be unacknowledged. `unfinished` frames have been started but not yet sent.
    [[nodiscard]] bool hasRoom(int unfinished) const;

    /// For a frame that is sized to the link: when it would meet no queue. Empty where an acknowledgement
    /// must come first.
    [[nodiscard]] std::optional<Time> freeAt(int unfinished, Time now) const;

    [[nodiscard]] double bytesPerSecond() const { return estimate_.bytesPerSecond(); }
    [[nodiscard]] double roundTrip() const { return estimate_.roundTrip(); }

    /// Returns the frame's number, from 1.
    std::int64_t sent(std::size_t bytes, Time now);

    /// Covers the earlier frames too.
    void acknowledged(std::int64_t frame, Time now);

    [[nodiscard]] std::int64_t lastSent() const { return lastSent_; }

private:
    [[nodiscard]] std::span<const LinkEstimate::Sent> unacknowledged() const;
    [[nodiscard]] double bytesUnderWay(int unfinished) const;

    LinkEstimate estimate_;
    /// Ends with the unacknowledged frames.
    std::vector<LinkEstimate::Sent> recent_;
    std::int64_t lastSent_ = 0;
    std::int64_t lastAcknowledged_ = 0;
};

}  // namespace voxcast
