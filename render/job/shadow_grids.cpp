#include "render/job/shadow_grids.h"

#include "render/cache/resident_texture.h"
#include "render/job/mesh_shadows.h"

namespace voxcast {

ShadowGrids::ShadowGrids(const kernels::Job& job, const Scene& scene, std::span<const MeshDraw> draws,
                         const LayerBuilder& layers, const Ingredients& erased, Lane& lane,
                         const Leaser& leaser)
    : job_(job), layers_(layers), erased_(erased), lane_(lane), leaser_(leaser) {
    const ResolvedView& view = *scene.view;
    // The grid takes labels and masks as blocks. If its cells were finer than those, the blocks' corners
    // would cast specks of shadow on the smooth surface.
    const double voxelSide = std::max<double>(view.voxelSide / view.stepLength, layers.longestSmoothedSide());
    job_.occlusion = occlusionGridAround(view.extent / view.stepLength, voxelSide, draws);
    const kernels::OcclusionGrid& grid = job_.occlusion;
    if (!scene.layers.empty()) origin_ = scene.layers.front().texture->lifetime;
    meshesInGrid_.add(grid.cells, grid.cellSide, grid.corner);
    if (draws.empty()) return;
    for (const ResolvedMesh& mesh : view.meshes) meshesInGrid_.add(mesh.mesh->version, mesh.request.opacity);
    for (const MeshDraw& draw : draws) meshesInGrid_.add(draw.meshToScene);
    const auto& depths =
        leaser.need(bufferKey("mesh depths", meshesInGrid_),
                    kernels::elementCount(grid.cells) * sizeof(float), "the shadows of meshes", {}, [&] {
                        const std::vector<float> made = meshDepthsIn(grid, draws);
                        return lane.upload(std::as_bytes(std::span(made)));
                    });
    job_.meshDepths = static_cast<const float*>(depths->data());
}

kernels::OcclusionGrid ShadowGrids::ofMeshes() const {
    kernels::Job withoutLayers = job_;
    withoutLayers.layerCount = withoutLayers.valueLayers = 0;
    return lease(withoutLayers, {});
}

kernels::OcclusionGrid ShadowGrids::lease(const kernels::Job& job, const Ingredients& matter) const {
    const auto& buffer = leaser_.need(
        bufferKey("occlusion", matter, std::span(job.cuts, job.cutCount), erased_, job.method, meshesInGrid_),
        job.occlusion.count() * sizeof(float), "a grid of shadows", origin_,
        [&] { return lane_.builder().buildOcclusionGrid(job); });
    kernels::OcclusionGrid grid = job.occlusion;
    grid.depths = static_cast<const float*>(buffer->data());
    grid.object = buffer->object();
    return grid;
}

}  // namespace voxcast
