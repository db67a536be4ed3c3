#pragma once

#include <span>

#include "render/backend/gl/mesh_rasteriser.h"
#include "render/job/layer_builder.h"

namespace voxcast {

/// Finds or builds the grids of shadows for a job, and leases them.
class ShadowGrids {
public:
    /// The job must have its layers and cuts. It borrows `layers`, `lane` and `leaser`.
    ShadowGrids(const kernels::Job& job, const Scene& scene, std::span<const MeshDraw> draws,
                const LayerBuilder& layers, const Ingredients& erased, Lane& lane, const Leaser& leaser);

    [[nodiscard]] kernels::OcclusionGrid ofEverything() const { return lease(job_, layers_.matter()); }
    [[nodiscard]] kernels::OcclusionGrid ofMeshes() const;

private:
    [[nodiscard]] kernels::OcclusionGrid lease(const kernels::Job& job, const Ingredients& matter) const;

    kernels::Job job_;
    const LayerBuilder& layers_;
    /// This names the job's scissors.
    const Ingredients& erased_;
    Lane& lane_;
    const Leaser& leaser_;
    ResourceCache::Origin origin_;
    /// The grid's layout, and the meshes that lie in it.
    Ingredients meshesInGrid_;
};

}  // namespace voxcast
