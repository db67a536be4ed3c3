#include "api/pacing/load_governor.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace voxcast {
namespace {

/// The delay at which each of kScales gives way to the next. Larger pictures shrink first, which evens out
/// the clients' sizes, and they do so before 30 frames a second are missed. A crowd shrinks pictures to a
/// fifth at most: a head CT is then still 34 dB from the full frame, and pictures with finer detail are
/// nearer 30.
constexpr std::array kLongestDelayMs{26.0, 27.5, 29.0, 30.5, 32.0, 35.0, 45.0};
/// A larger picture is tried while the delay is below this share of its limit.
constexpr double kSpareShare = 0.6;
constexpr double kLongRoundTrip = 0.1;
constexpr double kNoQueueMs = 0.1;
constexpr double kMostCaution = 6;
/// These three times, in seconds, hold for a full-size picture. A smaller one is slower to shrink, and
/// quicker to grow.
constexpr double kSecondsToShrink = 0.2;
constexpr double kLeastPatience = 0.5;
constexpr double kMostPatience = 5;

}  // namespace

void LoadGovernor::allowFor(double roundTrip) {
    targetMs_ =
        std::lerp(kQuickMilliseconds, kQuickMilliseconds / 2, std::min(roundTrip / kLongRoundTrip, 1.0));
}

void LoadGovernor::observe(const Frame& frame, double viewPixels, Time now) {
    observeCost({pixelsOf(frame.spec.size), frame.renderMs + frame.encodeMs});
    observeCrowd(frame, viewPixels, now);
}

void LoadGovernor::observeCost(Cost cost) {
    // The estimate moves only halfway to what this frame suggests, by their geometric mean, so that one slow
    // frame does not make the next one coarse.
    const double affordable = cost.pixels * targetMs_ / std::max(cost.milliseconds, 0.01);
    // A tiny frame's time is nearly all fixed, and says nothing against larger ones.
    if (affordable > quickPixels_ || cost.milliseconds > targetMs_ / 2) {
        quickPixels_ = std::sqrt(quickPixels_ * affordable);
    }

    if (futile_ && (cost.milliseconds > 1.3 * futile_->milliseconds ||
                    cost.milliseconds < 0.7 * futile_->milliseconds)) {
        futile_.reset();
    }
    const bool halved = 2 * cost.pixels <= larger_.pixels;
    if (halved && cost.milliseconds > std::max(0.85 * larger_.milliseconds, targetMs_)) {
        if (++noQuicker_ == 3) futile_ = Cost{larger_.pixels, cost.milliseconds};
    } else if (halved || cost.pixels >= larger_.pixels) {
        larger_ = cost;
        noQuicker_ = 0;
    }
}

void LoadGovernor::observeCrowd(const Frame& frame, double viewPixels, Time now) {
    const double elapsed = std::chrono::duration<double>(now - std::exchange(observedAt_, now)).count();
    const double ownMs = frame.renderMs + frame.encodeMs;
    // The frame's own time counts only as far as it also waited. observeCost() deals with a frame that is
    // slow by itself.
    delayMs_ += (frame.waitMs + std::min(ownMs, frame.waitMs) - delayMs_) / 3;

    const bool canShrink =
        step_ < kLongestDelayMs.size() && viewPixels * std::pow(kScales[step_ + 1], 2) >= fewestUsefulPixels_;
    const double scale = kScales[step_];
    if (canShrink && delayMs_ > kLongestDelayMs[step_]) {
        const double excess = std::min(delayMs_ / kLongestDelayMs[step_], 2.0);
        urge_ = std::max(urge_, 0.0) +
                haste_ * std::min(elapsed, 0.1) * std::pow(excess * scale, 2) / kSecondsToShrink;
    } else if (step_ > 0 && delayMs_ < kSpareShare * kLongestDelayMs[step_ - 1]) {
        // While frames queue at all, the machine is near its limit, so few clients should try a larger
        // picture at a time.
        const double caution = std::clamp(delayMs_ / kNoQueueMs, 1.0, kMostCaution);
        urge_ = std::min(urge_, 0.0) - haste_ * elapsed / (patience_ * scale * caution);
    } else {
        urge_ = 0;
    }
    if (std::abs(urge_) < 1) return;

    const bool grows = std::exchange(urge_, 0) < 0;
    step_ = grows ? step_ - 1 : step_ + 1;
    // Each step up that meets no queue makes it likelier that the crowd has gone.
    patience_ = grows && delayMs_ < 2 * kNoQueueMs ? std::max(patience_ / 2, kLeastPatience) : kMostPatience;
    haste_ = std::uniform_real_distribution<>(0.5, 2)(random_);
}

}  // namespace voxcast
