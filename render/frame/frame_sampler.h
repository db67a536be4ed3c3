#pragma once

#include <optional>

#include "render/casting/tiling.h"
#include "render/frame/tile_sampler.h"
#include "render/schedule/requests.h"

namespace voxcast {

/// Whether the view's samples must be added up in memory over several jobs, because one job that drew them
/// all would hold its lane for too long, or because each has its own meshes or camera.
bool needsSums(const ResolvedView& view);

/// Finds a film for a frame that needs sums, and fills it ahead of the frame's tiles. The film holds the
/// whole picture if the pool has room for that. Otherwise it holds one tile and the rows that the denoiser
/// reads around it, and rolls down the picture.
class FrameSampler {
public:
    /// It may make the tiles smaller. It borrows `request` and `limits`.
    FrameSampler(const FrameRequest& request, const ResolvedView& view, const BackendLimits& limits,
                 Tiling& tiling, SumsPool& pool, Lane& lane);

    /// Draws one turn of the samples that the tile needs. Returns false, having drawn nothing, once it has
    /// them all. `elapsedMs` is how long the frame has taken so far.
    bool addSamples(const kernels::PixelRect& tile, double elapsedMs, PreparedJob& prepared, Lane& lane);

    /// The film from which a tile that has its samples is developed. A frame with a time limit may stop short
    /// of the view's samples.
    [[nodiscard]] const kernels::Film& film() const { return sums_->film; }

    /// Frees the sums, unless the frame succeeded and a later one will go on from them.
    void endFrame(bool succeeded);

    /// How much of the frame's sampling is done.
    [[nodiscard]] double fraction() const;

private:
    /// Starts on the next rows, if the tile needs any more.
    bool beginRows(const kernels::PixelRect& tile);

    const FrameSpec& spec_;
    const BackendLimits& limits_;
    double stepsPerRay_;
    int viewSamples_;
    int frameSamples_;
    std::shared_ptr<Sums> sums_;
    bool rolls_ = false;
    /// How many rows above and below a tile need their samples too.
    int reach_ = 0;
    /// The frame samples the rows from `firstRow_` to before `endRow_`, and has finished those before `row_`.
    int firstRow_ = 0;
    int endRow_;
    int row_ = 0;
    std::optional<TileSampler> rowsUnderWay_;
    /// How many samples the film had from earlier frames.
    int samplesBefore_ = 0;
};

}  // namespace voxcast
