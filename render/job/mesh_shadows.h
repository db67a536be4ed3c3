#pragma once

#include <span>
#include <vector>

#include "render/backend/gl/mesh_rasteriser.h"

// How meshes come to cast shadows: as optical depth in the cells of the occlusion grid.
namespace voxcast {

/// Lays out the grid of shadows around layers of this extent, which are centred on the origin, and around the
/// meshes near them. All is in scene space.
kernels::OcclusionGrid occlusionGridAround(const glm::dvec3& extent, double voxelSide,
                                           std::span<const MeshDraw> draws);

/// Returns what kernels::Job::meshDepths describes.
std::vector<float> meshDepthsIn(const kernels::OcclusionGrid& grid, std::span<const MeshDraw> draws);

}  // namespace voxcast
