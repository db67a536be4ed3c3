#include "render/frame/tile_sampler.h"

#include <algorithm>
#include <cmath>

namespace voxcast {

void TileSampler::drawTurn(PreparedJob& prepared, int wanted, Lane& lane) {
    const double passes = sums_.passMilliseconds > 0
                              ? limits_.turnMilliseconds / sums_.passMilliseconds
                              : std::min(1.0, firstPixels_ / tile_.width / tile_.height);
    const double mostStrips = static_cast<double>(tile_.width) * tile_.height / limits_.fewestJobPixels;
    const double strips = std::max(1.0, std::round(std::min(1 / passes, mostStrips)));
    const int rows = std::min(static_cast<int>(std::ceil(tile_.height / strips)), tile_.height - row_);
    // Meshes are rasterised anew for each sample.
    const int count =
        prepared.meshes ? 1 : static_cast<int>(std::clamp<double>(passes, 1, wanted - sums_.samples));

    kernels::Job& job = prepared.job;
    job.rect = {tile_.x, tile_.y + row_, tile_.width, rows};
    job.samples.first = sums_.samples;
    job.samples.count = count;
    job.sums = sums_.pixels() + static_cast<std::size_t>(row_) * tile_.width;
    job.output = kernels::Output::None;
    prepared.cast(lane);
    lane.wait();
    // The meshes' time is left out, since they take as long for a thin strip as for a whole tile.
    passSoFar_ += lane.castMilliseconds();

    row_ += rows;
    if (row_ < tile_.height) return;
    sums_.samples += count;
    sums_.passMilliseconds = std::max(passSoFar_ / count, 1e-3);
    row_ = 0;
    passSoFar_ = 0;
}

}  // namespace voxcast
