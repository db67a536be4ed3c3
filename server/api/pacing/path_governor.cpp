#include "api/pacing/path_governor.h"

#include <algorithm>

namespace voxcast {
namespace {

/// More paths than this would gain less than the lower frame rate loses.
constexpr int kMostPaths = 4;
/// Until paths have been timed, a pass is taken to last as long as this many imitations.
constexpr double kImitationsInPass = 5;
/// A frame gets more paths than the last only if it would then take no more than this part of its time.
constexpr double kRoomForMore = 0.75;

/// Denoising and encoding take about as long as one more pass.
double passesFor(int paths) {
    return paths + 1;
}

}  // namespace

int PathGovernor::pathsFor(double pixels, const CrowdGovernor::Share& share) const {
    if (!imitationMs_ || share.queueMs > 0) return 0;
    const double passMs = pixels * passMs_.value_or(kImitationsInPass * *imitationMs_);
    // Starting with one path bounds the delay that a wrong guess causes.
    int paths = std::clamp(2 * lastPaths_, 1, kMostPaths);
    while (paths > 0 &&
           passesFor(paths) * passMs > share.milliseconds * (paths > lastPaths_ ? kRoomForMore : 1))
        paths /= 2;
    return paths;
}

void PathGovernor::observe(const Frame& frame) {
    constexpr double kInstantMs = 0.001;
    lastPaths_ = frame.spec.paths;
    const double perPixel = std::max(frame.renderMs + frame.encodeMs, kInstantMs) / pixelsOf(frame.spec.size);
    if (lastPaths_ == 0) {
        imitationMs_ = halfway(imitationMs_.value_or(perPixel), perPixel);
        return;
    }
    const double passMs = perPixel / passesFor(lastPaths_);
    passMs_ = halfway(passMs_.value_or(passMs), passMs);
}

void PathGovernor::noteRest() {
    if (lastPaths_ == 0) passMs_.reset();
}

}  // namespace voxcast
