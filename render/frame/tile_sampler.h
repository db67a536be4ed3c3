#pragma once

#include "render/casting/prepared_job.h"
#include "render/casting/sums.h"

namespace voxcast {

/// Adds samples to the sums of one tile, in turns of about equal time: several passes at once where they
/// are quick, and a strip of rows where they are not.
class TileSampler {
public:
    /// `firstPixels` is how many a turn may sample while no pass has been timed.
    TileSampler(kernels::PixelRect tile, Sums& sums, double firstPixels, const BackendLimits& limits)
        : tile_(tile), sums_(sums), firstPixels_(firstPixels), limits_(limits) {}

    /// Draws one turn, going no further than `wanted` samples, and waits for it. A turn that lacked bricks is
    /// drawn again by the next call.
    void drawTurn(PreparedJob& prepared, int wanted, Lane& lane);

    /// Whether every pixel has the same number of samples.
    [[nodiscard]] bool betweenPasses() const { return row_ == 0 && stage_ == Stage::Between; }
    [[nodiscard]] int rows() const { return tile_.height; }

private:
    enum class Stage { Between, Samples, Guides };

    /// Gives the job the next rows and samples.
    void aim(kernels::Job& job, int wanted, bool oneSample);
    /// Turns the job into that of its samples' guide rays, and returns false if they have none.
    bool aimGuides(kernels::Job& job) const;

    kernels::PixelRect tile_;
    Sums& sums_;
    double firstPixels_;
    const BackendLimits& limits_;
    Stage stage_ = Stage::Between;
    /// How many samples the present job adds.
    int count_ = 0;
    int row_ = 0;
    double passSoFar_ = 0;
};

}  // namespace voxcast
