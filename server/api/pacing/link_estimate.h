#pragma once

#include <optional>
#include <span>

namespace voxcast {

/// Estimates a link's rate and delay from nothing but when frames were sent and acknowledged. Times are in
/// seconds.
///
/// The estimate changes only on evidence: a frame that is acknowledged later than the estimate allows lowers
/// the rate, and bytes that are acknowledged sooner raise it. Frames too small or too few to fill the link
/// therefore do not lower it.
class LinkEstimate {
public:
    /// A frame that has been sent, and when.
    struct Sent {
        double bytes;
        double at;
        /// No other frame was unacknowledged when this one was sent, so it met no queue.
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

    /// Returns when the last of these frames will have left the narrowest part of the link.
    [[nodiscard]] double drainedAt(std::span<const Sent> unacknowledged) const;

private:
    /// A frame's size, and the time from sending it to its acknowledgement.
    struct Trip {
        double delay;
        double bytes;
    };

    /// How late an acknowledgement was. `heldUp` compares it with the quickest trip, `unforeseen` with what
    /// the estimate foresaw, and `late` with that plus slack().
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

    /// The rate is in bytes a second. It is taken to be 4 Mbit/s until there is evidence.
    double rate_ = 500e3;
    std::optional<Trip> quickest_;
    /// The highest rate since the quickest trip. That trip's bytes are timed at this rate, even if the link
    /// has slowed down since.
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
