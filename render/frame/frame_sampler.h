#pragma once

#include <optional>

#include "render/frame/tile_sampler.h"
#include "render/frame/tiling.h"
#include "render/schedule/requests.h"

namespace voxcast {

/// Whether the view's samples must be added up in memory over several jobs, because one job that drew them
/// all would hold its lane for too long.
bool needsSums(const ResolvedView& view);

/// Finds the sums for a frame that needs them, and fills them tile by tile.
class FrameSampler {
public:
    /// It makes the tiles small if the pool has no room for the whole frame's sums. It borrows `request` and
    /// `limits`.
    FrameSampler(const FrameRequest& request, const ResolvedView& view, const BackendLimits& limits,
                 Tiling& tiling, SumsPool& pool, Lane& lane);

    /// Adds one turn's samples to the tile. Returns false, having drawn nothing, once the tile has enough.
    /// `elapsedMs` is how long the frame has taken so far.
    bool addSamples(const kernels::PixelRect& tile, double elapsedMs, PreparedJob& prepared, Lane& lane);

    /// Makes `job` turn the sums of its rectangle into pixels. The next samples are for another tile.
    void finishTile(kernels::Job& job, kernels::Output output);

    /// Frees the sums, unless the frame succeeded and a later one will go on from them.
    void endFrame(bool succeeded);

    /// How many samples each pixel of the frame gets. A frame with a time limit may stop short of the view's.
    [[nodiscard]] int frameSamples() const { return frameSamples_; }
    [[nodiscard]] double tileFraction() const { return static_cast<double>(sums_->samples) / frameSamples_; }

private:
    /// What the sums cover.
    enum class Extent {
        /// One tile at a time. Such sums cannot serve the next frame.
        Tile,
        Frame,
        /// The whole picture, with all its samples, of which this frame shows a strip.
        FinishedPicture,
    };

    [[nodiscard]] bool laterFrameWantsSums() const;

    const FrameSpec& spec_;
    const BackendLimits& limits_;
    double stepsPerRay_;
    int viewSamples_;
    int frameSamples_;
    std::shared_ptr<Sums> sums_;
    Extent extent_ = Extent::Tile;
    std::optional<TileSampler> tileSampler_;
    /// How many samples the tile had from earlier frames.
    int samplesBefore_ = 0;
};

}  // namespace voxcast
