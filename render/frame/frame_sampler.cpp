#include "render/frame/frame_sampler.h"
#include "render/view/ray_steps.h"

#include <algorithm>

namespace voxcast {
namespace {

/// One job draws at most this many samples of a pixel, and this many steps for it.
constexpr int kMostSamplesAtOnce = 16;
constexpr double kMostStepsAtOnce = 1 << 16;
/// With fewer samples, a path-traced frame would look worse than the quick one that it replaces.
constexpr int kFewestSamplesShown = 4;
/// The sums of a tile this small are not counted against the pool.
constexpr double kSmallTilePixels = 1 << 18;

}  // namespace

bool needsSums(const ResolvedView& view) {
    const int samples = view.settings.samples;
    if (isPathTraced(view.settings)) return true;
    return samples > 1 && (!view.meshes.empty() || samples > kMostSamplesAtOnce ||
                           samples * stepsPerRay(view, false) > kMostStepsAtOnce);
}

FrameSampler::FrameSampler(const FrameRequest& request, const ResolvedView& view, const BackendLimits& limits,
                           Tiling& tiling, SumsPool& pool, Lane& lane)
    : spec_(request.spec),
      limits_(limits),
      stepsPerRay_(stepsPerRay(view, false)),
      viewSamples_(view.settings.samples),
      frameSamples_(viewSamples_),
      sums_(request.sums) {
    if (spec_.rows && sums_ && sums_->buffer && sums_->samples >= viewSamples_) {
        extent_ = Extent::FinishedPicture;
        return;
    }
    if (!sums_ || spec_.rows) sums_ = makeSums();
    const int samplesOfLastFrame = sums_->samples;
    if (!sums_->buffer) {
        *sums_ = {};
        if (tiling.isOneTile())
            sums_->buffer = pool.tryAllocate(tiling.pixelsInAll() * sizeof(kernels::PixelSum), lane);
    }
    if (sums_->buffer) {
        extent_ = Extent::Frame;
        return;
    }
    tiling.resize(kSmallTilePixels);
    sums_->buffer = lane.allocate(tiling.mostTilePixels() * sizeof(kernels::PixelSum));
    // Each such frame starts from nothing, so it goes twice as far as the last.
    if (spec_.milliseconds)
        frameSamples_ = std::min(viewSamples_, std::max(kFewestSamplesShown, 2 * samplesOfLastFrame));
}

bool FrameSampler::addSamples(const kernels::PixelRect& tile, double elapsedMs, PreparedJob& prepared,
                              Lane& lane) {
    if (!tileSampler_) {
        // A new tile starts with no samples, and the last tile's time says little about its own.
        if (extent_ == Extent::Tile) *sums_ = {sums_->buffer};
        tileSampler_.emplace(tile, *sums_, limits_.firstSteps() / stepsPerRay_, limits_);
        samplesBefore_ = sums_->samples;
    }
    const bool outOfTime = extent_ == Extent::Frame && spec_.milliseconds && elapsedMs >= *spec_.milliseconds;
    if (outOfTime && tileSampler_->betweenPasses())
        frameSamples_ =
            std::min(viewSamples_, std::max({kFewestSamplesShown, samplesBefore_ + 1, sums_->samples}));
    if (sums_->samples >= frameSamples_) return false;
    tileSampler_->drawTurn(prepared, frameSamples_, lane);
    return true;
}

void FrameSampler::finishTile(kernels::Job& job, kernels::Output output) {
    const std::size_t rowsAbove = extent_ == Extent::FinishedPicture ? job.rect.y : 0;
    job.samples.first = sums_->samples;
    job.samples.count = 0;
    job.sums = sums_->pixels() + rowsAbove * spec_.size[0];
    job.output = output;
    tileSampler_.reset();
}

void FrameSampler::endFrame(bool succeeded) {
    if (!succeeded || !laterFrameWantsSums()) sums_->buffer = nullptr;
}

bool FrameSampler::laterFrameWantsSums() const {
    if (extent_ == Extent::FinishedPicture) return spec_.rows->first + spec_.rows->count < spec_.size[1];
    return extent_ == Extent::Frame && spec_.milliseconds;
}

}  // namespace voxcast
