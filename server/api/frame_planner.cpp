#include "api/frame_planner.h"

#include <algorithm>
#include <cmath>

namespace voxcast {
namespace {

/// Below this a picture is no guide to where the camera is going.
constexpr double kFewestPixels = 160 * 160;

double pixelsOf(const std::array<int, 2>& size) {
    return static_cast<double>(size[0]) * size[1];
}

}  // namespace

void FramePlanner::viewChanged(const ViewSettings& settings) {
    settings_ = settings;
    stage_ = Stage::Quick;
}

std::optional<FramePlanner::Time> FramePlanner::dueAt() const {
    if (stage_ == Stage::Idle) return std::nullopt;
    return stage_ == Stage::Quick ? Time::min() : restedAt_;
}

std::array<int, 2> FramePlanner::quickSize() const {
    const double scale = std::sqrt(std::max(quickPixels_, kFewestPixels) / pixelsOf(settings_.size));
    // Slightly smaller would save little, and blur as much as any other resampling.
    if (!settings_.adaptive || scale > 0.85) return settings_.size;
    const auto scaled = [&](int side) { return std::max(1, static_cast<int>(std::lround(side * scale))); };
    return {scaled(settings_.size[0]), scaled(settings_.size[1])};
}

FramePlanner::Plan FramePlanner::take() {
    Plan plan{.spec = FrameSpec::of(settings_), .isRefinement = stage_ != Stage::Quick};
    if (stage_ == Stage::Quick) plan.spec.size = quickSize();
    if (stage_ == Stage::Lossless) plan.spec.format = ImageFormat::Png;

    const bool fullSize = plan.spec.size == settings_.size;
    plan.isFinal = !settings_.adaptive || (fullSize && plan.spec.format == ImageFormat::Png);
    if (plan.isFinal) {
        stage_ = Stage::Idle;
    } else {
        stage_ = fullSize ? Stage::Lossless : Stage::FullSize;
    }
    return plan;
}

void FramePlanner::finished(const Plan& plan, double milliseconds, Time now) {
    if (!plan.isRefinement) restedAt_ = now + kRest;
    if (plan.isRefinement && plan.isFinal) return;
    // Halfway there, in ratio, so that one slow frame does not make the next one coarse.
    const double affordable = pixelsOf(plan.spec.size) * kQuickMilliseconds / std::max(milliseconds, 0.01);
    quickPixels_ = std::sqrt(quickPixels_ * affordable);
}

}  // namespace voxcast
