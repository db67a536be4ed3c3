#include "render/frame/tile_sampler.h"

#include <algorithm>
#include <cmath>

namespace voxcast {

double TileSampler::drawGuides(const kernels::Job& paths, Lane& lane) const {
    kernels::Job job = paths;
    job.samples.count = std::min(job.samples.count, sums_.film.mostGuided - job.samples.first);
    if (job.samples.count <= 0) return 0;
    job.sums = nullptr;
    job.output = kernels::Output::Guides;
    // Paths take no notice of the view's `maxOpacity`, and less than this is lost in a byte.
    job.minTransmittance = 1.0F / 256;
    lane.cast(job, nullptr);
    lane.wait();
    return lane.castMilliseconds();
}

void TileSampler::drawTurn(PreparedJob& prepared, int wanted, Lane& lane) {
    kernels::Film& film = sums_.film;
    const double passes = sums_.passMilliseconds > 0
                              ? limits_.turnMilliseconds / sums_.passMilliseconds
                              : std::min(1.0, firstPixels_ / tile_.width / tile_.height);
    const double mostStrips = static_cast<double>(tile_.width) * tile_.height / limits_.fewestJobPixels;
    const double strips = std::max(1.0, std::round(std::min(1 / passes, mostStrips)));
    const int rows = std::min(static_cast<int>(std::ceil(tile_.height / strips)), tile_.height - row_);
    // A job has the meshes and the camera of only one sample.
    const int count = prepared.meshes || prepared.lens
                          ? 1
                          : static_cast<int>(std::clamp<double>(passes, 1, wanted - film.samples));

    kernels::Job& job = prepared.job;
    job.rect = {tile_.x, tile_.y + row_, tile_.width, rows};
    job.samples.first = film.samples;
    job.samples.count = count;
    const std::size_t start = film.indexOf({0, job.rect.y});
    job.sums = film.sums + start;
    job.clues = film.clues ? film.clues + start : nullptr;
    job.output = kernels::Output::None;
    prepared.cast(lane);
    lane.wait();
    // The meshes' time is left out, since they take as long for a thin strip as for a whole tile.
    passSoFar_ += lane.castMilliseconds();
    passSoFar_ += drawGuides(job, lane);

    row_ += rows;
    if (row_ < tile_.height) return;
    film.samples += count;
    sums_.passMilliseconds = std::max(passSoFar_ / count, 1e-3);
    row_ = 0;
    passSoFar_ = 0;
}

}  // namespace voxcast
