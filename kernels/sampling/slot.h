#pragma once

#include "kernels/data/bricks.h"

namespace voxcast::kernels {

/// Takes a depth in a brick to the depth in its atlas. A sum with `firstPlane` alone would be rounded more
/// coarsely in a deeper slot, and a picture would depend on where its bricks had found room. So the depth is
/// first rounded as the deepest slot would round it, and the sum is then exact.
struct Slot {
    float firstPlane;

    template <typename Floats>
    VOXCAST_HD Floats operator()(Floats depth) const {
        constexpr auto kDeepest = static_cast<float>(kMostAtlasPlanes);
        return (depth + kDeepest) + (firstPlane - kDeepest);
    }
};

/// Stands for a Slot in a texture that is no atlas.
struct NoSlot {
    template <typename Floats>
    VOXCAST_HD Floats operator()(Floats depth) const {
        return depth;
    }
};

template <typename AnySlot>
VOXCAST_HD glm::vec3 inSlot(glm::vec3 at, AnySlot slot) {
    return {at.x, at.y, slot(at.z)};
}

}  // namespace voxcast::kernels
