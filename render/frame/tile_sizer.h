#pragma once

#include <algorithm>

#include "render/backend/backend.h"
#include "render/schedule/account.h"

namespace voxcast {

/// Decides how many pixels of a frame one job may draw. Running work cannot be pre-empted, and skipping makes
/// the same view's cost differ a hundredfold between volumes, so this goes by measured time. The steps
/// that a job might make bound the harm of a wrong guess.
class TileSizer {
public:
    /// `remembered` carries the time of a step from one frame to the next like it.
    TileSizer(const BackendLimits& limits, double stepsPerPixel, StepTime& remembered)
        : limits_(limits),
          stepsPerPixel_(stepsPerPixel),
          remembered_(remembered),
          lastFrame_(remembered.last),
          perPixel_(remembered.expected * stepsPerPixel) {}

    /// The first tile's pixels. A frame of up to two turns is drawn whole, since cutting it costs time too.
    [[nodiscard]] double first(double pixelsInAll) const {
        const bool cheap = perPixel_ > 0 && perPixel_ * pixelsInAll <= 2 * limits_.turnMilliseconds &&
                           stepsPerPixel_ * pixelsInAll <= kJobsInCheapFrame * limits_.stepsPerJob;
        return cheap ? pixelsInAll : std::min(pixelsInAll, pixelsFor(limits_.turnMilliseconds));
    }

    /// Gives the first tile's pixels for a frame whose steps turn out to be `slowdown` times as costly as
    /// usual.
    double startSlowed(double slowdown) {
        stepsPerPixel_ *= slowdown;
        perPixel_ *= slowdown;
        return pixelsFor(limits_.turnMilliseconds);
    }

    /// Takes in what a job took, and gives the pixels of the next.
    double next(double pixels, double milliseconds) {
        spent_ += milliseconds * (drawn_ > 0 ? 1 - kTailOfTile : 1);
        drawn_ += pixels;
        remember(spent_ / drawn_ / stepsPerPixel_);
        // Empty rows say nothing about those below them.
        perPixel_ = std::max(perPixel_, milliseconds / pixels);
        return std::min(pixelsFor(limits_.turnMilliseconds), 2 * pixels);
    }

private:
    /// A frame that was timed as cheap may have the steps of this many jobs, and still be drawn whole.
    static constexpr double kJobsInCheapFrame = 4;
    /// About this part of a tile's time goes in waiting for its longest rays, which a whole frame does only
    /// once. If it were counted, a frame that was once cut up would look costly ever after.
    static constexpr double kTailOfTile = 0.25;
    /// Other lanes' jobs can make one take up to about this many times as long.
    static constexpr double kMostHindrance = 4;

    void remember(double perStep) {
        // A smaller job's time is mostly that of its longest ray, so it can only show that steps are quick.
        const double assumed = lastFrame_ > 0 ? lastFrame_ : limits_.turnMilliseconds / limits_.firstSteps();
        if (drawn_ < limits_.fewestJobPixels && perStep >= assumed) return;
        remembered_.last = static_cast<float>(perStep);
        // One slow frame may only have met other work, so it is believed in full once a second agrees.
        remembered_.expected = static_cast<float>(
            lastFrame_ > 0 ? std::clamp(lastFrame_, perStep / kMostHindrance, perStep) : perStep);
    }

    [[nodiscard]] double pixelsFor(double milliseconds) const {
        const double most = limits_.stepsPerJob / stepsPerPixel_;
        const double untimed = limits_.firstSteps() / stepsPerPixel_;
        if (perPixel_ == 0) return untimed;
        return std::min(most, std::max(milliseconds / perPixel_, std::min(limits_.fewestJobPixels, untimed)));
    }

    const BackendLimits& limits_;
    double stepsPerPixel_;
    StepTime& remembered_;
    /// The time of a step in the frame before this one.
    double lastFrame_;
    double perPixel_;
    double drawn_ = 0;
    double spent_ = 0;
};

}  // namespace voxcast
