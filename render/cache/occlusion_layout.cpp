#include "render/cache/occlusion_layout.h"

#include <algorithm>

#include "render/volume/geometry.h"

namespace voxcast {

kernels::OcclusionGrid occlusionGridFor(const glm::dvec3& extent, double voxelSide) {
    // A GPU's texture needs rows that are a multiple of 32 bytes long.
    constexpr int kRowGrain = 8;
    const double side = std::max(std::max({extent.x, extent.y, extent.z}) / kMostShadowCells, voxelSide);
    const glm::dvec3 cells = glm::max(glm::ceil(extent / side - 1e-6), 1.0);
    kernels::OcclusionGrid grid{
        .cells = cells, .corner = cells * (-side / 2), .cellSide = static_cast<float>(side)};
    grid.pitch = (grid.sizeOf(0).x + kRowGrain - 1) / kRowGrain * kRowGrain;
    for (int level = 0; level < kernels::OcclusionGrid::kLevels; ++level)
        grid.firstRows[level + 1] = grid.firstRows[level] + grid.sizeOf(level).y * grid.sizeOf(level).z;
    return grid;
}

}  // namespace voxcast
