#pragma once

#include <vector>

#include "render/view/camera.h"

namespace voxcast {

/// Returns the planes of a view's crop box, its clip planes and, for a projection, its slab. Each plane keeps
/// the side to which its unit normal points.
std::vector<ClipPlane> cuttingPlanes(const Cuts& cuts, Mode mode, const Camera& camera);

}  // namespace voxcast
