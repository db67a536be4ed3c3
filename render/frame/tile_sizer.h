#pragma once

#include <algorithm>
#include <atomic>

#include "render/backend/backend.h"

namespace voxcast {

/// Decides how many pixels of a frame one job may draw. Running work cannot be pre-empted, and skipping makes
/// the same view's cost differ a hundredfold between volumes, so this goes by measured time. The steps
/// that a job might make bound the harm of a wrong guess.
class TileSizer {
public:
    /// `remembered` carries the time of a step from one frame to the next like it.
    TileSizer(const BackendLimits& limits, double stepsPerPixel, std::atomic<float>& remembered)
        : limits_(limits),
          stepsPerPixel_(stepsPerPixel),
          remembered_(remembered),
          perPixel_(remembered * stepsPerPixel) {}

    /// The first tile's pixels. A frame of up to two turns is drawn whole, since cutting it costs time too.
    [[nodiscard]] double first(double pixelsInAll) const {
        return pixelsFor(2 * limits_.turnMilliseconds) >= pixelsInAll ? pixelsInAll
                                                                      : pixelsFor(limits_.turnMilliseconds);
    }

    /// Takes in what a job took, and gives the pixels of the next.
    double next(double pixels, double milliseconds) {
        drawn_ += pixels;
        spent_ += milliseconds;
        // A smaller job's time is mostly that of its longest ray.
        if (drawn_ >= limits_.fewestJobPixels)
            remembered_ = static_cast<float>(spent_ / drawn_ / stepsPerPixel_);
        // Empty rows say nothing about those below them.
        perPixel_ = std::max(perPixel_, milliseconds / pixels);
        return std::min(pixelsFor(limits_.turnMilliseconds), 2 * pixels);
    }

private:
    [[nodiscard]] double pixelsFor(double milliseconds) const {
        const double most = limits_.stepsPerJob / stepsPerPixel_;
        const double untimed = limits_.firstSteps() / stepsPerPixel_;
        if (perPixel_ == 0) return untimed;
        return std::min(most, std::max(milliseconds / perPixel_, std::min(limits_.fewestJobPixels, untimed)));
    }

    const BackendLimits& limits_;
    double stepsPerPixel_;
    std::atomic<float>& remembered_;
    double perPixel_;
    double drawn_ = 0;
    double spent_ = 0;
};

}  // namespace voxcast
