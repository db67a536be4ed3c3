#pragma once

#include "kernels/data/job.h"

namespace voxcast {

/// Lays out the grid of shadows for a scene of this extent, centred on the origin. Both lengths are in the
/// grid's own unit.
kernels::OcclusionGrid occlusionGridFor(const glm::dvec3& extent, double voxelSide);

}  // namespace voxcast
