#pragma once

#include "render/frame/job_builder.h"
#include "render/frame/sums.h"

namespace voxcast {

/// Adds samples to the sums of one tile, in slices of about equal time: several passes at once where they
/// are quick, and a band of rows where they are not.
class TileSampler {
public:
    /// `firstPixels` is how many a slice may sample while no pass has been timed.
    TileSampler(kernels::PixelRect tile, Sums& state, double firstPixels, const BackendLimits& limits)
        : tile_(tile), state_(state), firstPixels_(firstPixels), limits_(limits) {}

    /// Draws one slice, going no further than `wanted` samples, and waits for it.
    void drawTurn(PreparedJob& prepared, int wanted, Lane& lane);

    /// Whether every pixel has the same number of samples.
    [[nodiscard]] bool betweenPasses() const { return row_ == 0; }

private:
    kernels::PixelRect tile_;
    Sums& state_;
    double firstPixels_;
    const BackendLimits& limits_;
    int row_ = 0;
    double passSoFar_ = 0;
};

/// Makes the job one that only turns sums into pixels. Those of its rectangle start at `firstPixel`.
void showSums(kernels::Job& job, const Sums& state, std::size_t firstPixel, kernels::Output output);

}  // namespace voxcast
