#include "render/frame/tile_sampler.h"

#include <algorithm>
#include <cmath>

namespace voxcast {

void TileSampler::drawTurn(PreparedJob& prepared, int wanted, Lane& lane) {
    const double passes = state_.passMilliseconds > 0
                              ? limits_.turnMilliseconds / state_.passMilliseconds
                              : std::min(1.0, firstPixels_ / tile_.width / tile_.height);
    const double mostStrips = static_cast<double>(tile_.width) * tile_.height / limits_.fewestJobPixels;
    const double strips = std::max(1.0, std::round(std::min(1 / passes, mostStrips)));
    const int rows = std::min(static_cast<int>(std::ceil(tile_.height / strips)), tile_.height - row_);
    // Meshes are rasterised anew for each sample.
    const int count =
        prepared.meshes ? 1 : static_cast<int>(std::clamp<double>(passes, 1, wanted - state_.samples));

    kernels::Job& job = prepared.job;
    job.rect = {tile_.x, tile_.y + row_, tile_.width, rows};
    job.samples.first = state_.samples;
    job.samples.count = count;
    job.sums =
        static_cast<kernels::PixelSum*>(state_.sums->data()) + static_cast<std::size_t>(row_) * tile_.width;
    job.output = kernels::Output::None;
    prepared.cast(lane);
    lane.wait();
    // Without the meshes, which take as long for a thin band as for a whole tile.
    passSoFar_ += lane.castMilliseconds();

    row_ += rows;
    if (row_ < tile_.height) return;
    state_.samples += count;
    state_.passMilliseconds = std::max(passSoFar_ / count, 1e-3);
    row_ = 0;
    passSoFar_ = 0;
}

void showSums(kernels::Job& job, const Sums& state, std::size_t firstPixel, kernels::Output output) {
    job.samples.first = state.samples;
    job.samples.count = 0;
    job.sums = static_cast<kernels::PixelSum*>(state.sums->data()) + firstPixel;
    job.output = output;
}

}  // namespace voxcast
