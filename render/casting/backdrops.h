#pragma once

#include <array>

#include "render/backend/gl/mesh_rasteriser.h"
#include "render/casting/sums.h"

namespace voxcast {

/// Gives a frame's jobs their rasterised meshes. A pixel's samples share a few places within it, and where
/// the pool has room, each place is rasterised once for all the frame's tiles and samples. The picture is the
/// same without that room.
class Backdrops {
public:
    /// So many places within a pixel make a mesh's edges smooth.
    static constexpr int kPlaces = 8;

    /// If `shadows` has its depths, the meshes are lit through that grid. Through a lens, each sample sees
    /// them from a place of its own, and nothing is kept.
    Backdrops(MeshPass pass, const kernels::OcclusionGrid& shadows, bool throughLens);

    /// Lets it keep what it rasterises, for a frame that ends before `endRow`. It borrows the pool.
    void keepIn(SumsPool& pool, int endRow, bool castsAgain);

    /// Sets the backdrop of a job with one sample. It lasts until this is called again, or the lane draws
    /// other meshes.
    void attachTo(kernels::Job& job, Lane& lane);

private:
    /// The result lies in the lane's own memory.
    const kernels::BackdropPixel* rasterise(kernels::Job job, kernels::PixelRect rect,
                                            kernels::SampleRange place, Lane& lane);
    /// Moves `area_` to start at `rect`, unless it holds that already.
    void cover(const kernels::PixelRect& rect, int width);

    MeshPass pass_;
    kernels::OcclusionGrid shadows_;
    bool throughLens_;
    SumsPool* pool_ = nullptr;
    int endRow_ = 0;
    /// Whether even a job that covers all the rows may be cast more than once.
    bool castsAgain_ = false;
    /// The whole rows that are kept, and their surfaces for each place that has been rasterised.
    kernels::PixelRect area_;
    std::array<std::shared_ptr<Buffer>, kPlaces> kept_;
};

}  // namespace voxcast
