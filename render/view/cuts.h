#pragma once

#include <vector>

#include "render/view/camera.h"

namespace voxcast {

/// The planes of a view's crop box, its clip planes and, for a projection, its slab. Each keeps the side
/// of its normal, which has length 1.
std::vector<ClipPlane> cuttingPlanes(const Cuts& cuts, Mode mode, const Camera& camera);

}  // namespace voxcast
