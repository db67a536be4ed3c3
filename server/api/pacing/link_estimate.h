#pragma once

#include <optional>
#include <span>

namespace voxcast {

/// A link's rate and delay, from nothing but when frames were sent and acknowledged. Times are in seconds.
///
/// It holds a belief, and changes it only on evidence: a frame that came back later than the belief allows
/// lowers the rate, and bytes that came back sooner raise it. So frames too small or too few to fill the
/// link say nothing against it.
class LinkEstimate {
public:
    struct Sent {
        double bytes;
        double at;
        /// Nothing else was unacknowledged, so it met no queue.
        bool alone;
    };

    /// The last `covered` of `recent` have just been acknowledged.
    void observe(std::span<const Sent> recent, std::size_t covered, double now);

    [[nodiscard]] bool known() const { return quickest_.has_value(); }
    [[nodiscard]] double bytesPerSecond() const { return rate_; }
    /// The shortest time from a frame to its acknowledgement.
    [[nodiscard]] double roundTrip() const { return quickest_ ? quickest_->delay : 0; }
    /// How much later than expected an acknowledgement may come without meaning anything.
    [[nodiscard]] double slack() const;
    /// Whether the round trip may have grown, which only a frame that travels alone can tell.
    [[nodiscard]] bool doubtsRoundTrip() const;

    /// When the last of these will have left the narrowest part of the link.
    [[nodiscard]] double drainedAt(std::span<const Sent> unacknowledged) const;

private:
    struct Trip {
        double delay;
        double bytes;
    };

    /// How much later an acknowledgement came than the quickest, than foreseen, and than slack() allows.
    struct Arrival {
        double heldUp = 0;
        double unforeseen = 0;
        double late = 0;
    };

    void observeDelay(const Sent& frame, double now);
    [[nodiscard]] double drainedAt(std::span<const Sent> frames, double delay) const;
    [[nodiscard]] double provenRate(std::span<const Sent> recent, double now) const;
    [[nodiscard]] double tentativeGain(std::span<const Sent> recent, double bytes, double spare,
                                       double now) const;

    /// 4 Mbit/s, until there is evidence.
    double rate_ = 500e3;
    std::optional<Trip> quickest_;
    /// Since the quickest trip, whose bytes did not get slower if the link has.
    double bestRate_ = 0;
    /// The round trip without the time that a frame's own bytes take.
    double emptyTrip_ = 0;
    double jitter_ = 0;
    double acknowledgedAt_ = 0;
    Arrival last_;
    /// How long frames have been coming back on time.
    double onTimeFor_ = 0;
    std::optional<double> slowSince_;
};

}  // namespace voxcast
