#include "api/pacing/link_estimate.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxcast {
namespace {

constexpr double kLeastSlack = 0.008;
constexpr double kMostJitter = 0.06;
constexpr double kJitterMemory = 2;
/// Lateness beyond this cannot be noise, and lowers the rate at once.
constexpr double kClearlyLate = 0.06;
/// Frames that should take the link less time than this are not blamed for a little lateness.
constexpr double kSlightLoad = 0.004;
/// Lateness is not blamed on fewer bytes than this.
constexpr double kFewestBytesBlamed = 8e3;
/// Two delays that differ by less than this count as equal.
constexpr double kSameDelay = 0.002;
/// The round trip is in doubt once every frame has been slow by kSlowBy, for kDoubtAfter seconds.
constexpr double kSlowBy = 0.045;
constexpr double kDoubtAfter = 1;
/// How far back frames count towards a proven rate.
constexpr double kEvidenceSpan = 0.25;

}  // namespace

double LinkEstimate::slack() const {
    return kLeastSlack + 0.7 * jitter_;
}

bool LinkEstimate::doubtsRoundTrip() const {
    return slowSince_ && acknowledgedAt_ - *slowSince_ > kDoubtAfter;
}

double LinkEstimate::drainedAt(std::span<const Sent> unacknowledged) const {
    return drainedAt(unacknowledged, emptyTrip_ + slack());
}

double LinkEstimate::drainedAt(std::span<const Sent> frames, double delay) const {
    double time = acknowledgedAt_ - delay;
    for (const Sent& frame : frames) time = std::max(time, frame.at) + frame.bytes / rate_;
    return time;
}

void LinkEstimate::observeDelay(const Sent& frame, double now) {
    const Trip trip{now - frame.at, frame.bytes};
    // Of two equally quick frames the smaller is kept, since it proves more about those that are larger.
    if (!quickest_ || trip.delay < quickest_->delay - kSameDelay || (frame.alone && doubtsRoundTrip())) {
        quickest_ = trip;
        bestRate_ = 0;
    } else if (trip.delay < quickest_->delay + kSameDelay) {
        quickest_ = {std::min(trip.delay, quickest_->delay), std::min(trip.bytes, quickest_->bytes)};
    }
    if (trip.delay < quickest_->delay + slack() + kSlowBy) {
        slowSince_.reset();
    } else if (!slowSince_) {
        slowSince_ = now;
    }
    bestRate_ = std::max(bestRate_, rate_);
    emptyTrip_ = std::max(0.0, quickest_->delay - std::min(quickest_->bytes, frame.bytes) / bestRate_);
}

// Returns a rate that the link must have had. It is timed from when the frames were sent, so acknowledgements
// that come in a bunch cannot inflate it.
double LinkEstimate::provenRate(std::span<const Sent> recent, double now) const {
    double best = 0;
    double bytes = 0;
    for (auto frame = recent.rbegin(); frame != recent.rend(); ++frame) {
        if (recent.back().at - frame->at >= kEvidenceSpan) break;
        bytes += frame->bytes;
        const double taken = std::max(now - frame->at, 1e-5);
        const double longer = std::max(0.0, taken - quickest_->delay) + slack();
        best = std::max({best, bytes / taken, (bytes - quickest_->bytes) / longer});
    }
    return best;
}

// Returns how much to raise the rate on trial, since only sending more shows that a link can take more. A
// link that is mostly idle gets no raise.
double LinkEstimate::tentativeGain(std::span<const Sent> recent, double bytes, double spare,
                                   double now) const {
    constexpr double kMoment = 0.1;
    constexpr double kLargeFrame = 0.016;
    double lately = 0;
    for (const Sent& frame : recent) lately += recent.back().at - frame.at < kMoment ? frame.bytes : 0;
    const bool busy = lately > 0.7 * kMoment * rate_;
    const bool largeAndPrompt = recent.back().bytes > kLargeFrame * rate_ && spare > 0.75 * kLeastSlack;
    if (!busy && !largeAndPrompt) return 0;
    const double gainPerRoundTrip = std::min(0.04 + 0.2 * onTimeFor_ * onTimeFor_, 0.5);
    return gainPerRoundTrip * bytes / std::max(now - recent.back().at, 2 * kLargeFrame);
}

void LinkEstimate::observe(std::span<const Sent> recent, std::size_t covered, double now) {
    const auto frames = recent.last(covered);
    double bytes = 0;
    for (const Sent& frame : frames) bytes += frame.bytes;
    observeDelay(frames.back(), now);

    const auto lateness = [&](double delay) { return now - delay - drainedAt(frames, delay); };
    const Arrival arrival{now - frames.back().at - quickest_->delay, lateness(emptyTrip_),
                          lateness(emptyTrip_ + slack())};
    const Arrival last = std::exchange(last_, arrival);
    const double elapsed = std::min(now - acknowledgedAt_, kEvidenceSpan);
    const double expected = std::max(bytes, kFewestBytesBlamed) / rate_;
    // Noise seldom makes two frames in a row late, so only the lateness that both share counts.
    const double steadilyLate = std::min(arrival.late, last.late);
    if (arrival.late <= 0) {
        rate_ = std::max(rate_ + tentativeGain(recent, bytes, -arrival.late, now), provenRate(recent, now));
        onTimeFor_ += elapsed;
    } else if (arrival.late > kClearlyLate) {
        rate_ /= 1 + arrival.late / expected;
        onTimeFor_ = 0;
    } else if (steadilyLate > 0 && (arrival.heldUp > kClearlyLate + slack() || bytes > kSlightLoad * rate_)) {
        rate_ /= 1 + steadilyLate / (expected + kClearlyLate / 4);
        onTimeFor_ = 0;
    }
    // A delay that suddenly shortens is jitter, unless it was foreseen, as it is when a queue drains.
    const double noise = last.late > kClearlyLate
                             ? 0
                             : std::min(last.heldUp - arrival.heldUp, last.unforeseen - arrival.unforeseen);
    jitter_ = std::clamp(noise, jitter_ * std::exp(-elapsed / kJitterMemory), kMostJitter);
    acknowledgedAt_ = now;
}

}  // namespace voxcast
