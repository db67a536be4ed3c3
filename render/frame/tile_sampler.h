#pragma once

#include "render/frame/job_builder.h"
#include "render/frame/sums.h"

namespace voxcast {

/// Adds samples to the sums of one tile, in turns of about equal time: several passes at once where they
/// are quick, and a strip of rows where they are not.
class TileSampler {
public:
    /// `firstPixels` is how many a turn may sample while no pass has been timed.
    TileSampler(kernels::PixelRect tile, Sums& sums, double firstPixels, const BackendLimits& limits)
        : tile_(tile), sums_(sums), firstPixels_(firstPixels), limits_(limits) {}

    /// Draws one turn, going no further than `wanted` samples, and waits for it.
    void drawTurn(PreparedJob& prepared, int wanted, Lane& lane);

    /// Whether every pixel has the same number of samples.
    [[nodiscard]] bool betweenPasses() const { return row_ == 0; }
    [[nodiscard]] int rows() const { return tile_.height; }

private:
    /// Draws the guide rays of the samples that `paths` has just drawn, and returns how long they took.
    double drawGuides(const kernels::Job& paths, Lane& lane) const;

    kernels::PixelRect tile_;
    Sums& sums_;
    double firstPixels_;
    const BackendLimits& limits_;
    int row_ = 0;
    double passSoFar_ = 0;
};

}  // namespace voxcast
