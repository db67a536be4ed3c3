#pragma once

#include "kernels/cells.h"
#include "kernels/ray.h"

namespace voxcast::kernels {

/// The first whole t, from `t` on, that the distance map cannot show to be clear. Leaps land on the
/// samples that plain marching takes, which is why skipping never changes a picture.
VOXCAST_HD float leapOverEmptyCells(const Layer& layer, const LayerRay& ray, float t) {
    // In texels: more than the rounding error of a position in the largest texture.
    constexpr float kMargin = 1.0F / 64;

    const glm::vec3 position = ray.at(t);
    glm::ivec3 cell;
    VOXCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const int index = static_cast<int>((position[axis] - 0.5F) * (1.0F / kCellSide));
        cell[axis] = clamped(index, 0, layer.cells[axis] - 1);
    }
    const int distance = loadConstant(layer.distances + linearIndex(cell, layer.cells));
    if (distance == 0) return t;

    // From the cell's middle to the faces of the clear cube around it, in cells.
    const float reach = static_cast<float>(distance) - (0.5F + kMargin / kCellSide);
    float exit = kInfinity;
    VOXCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float face =
            static_cast<float>(cell[axis]) + reach * std::copysign(1.0F, ray.inverseDirection[axis]);
        const float plane = face * kCellSide + (kCellSide + 1) / 2.0F;
        const float leaves = (plane - ray.origin[axis]) * ray.inverseDirection[axis];
        exit = axis == 0 ? leaves : lesser(exit, leaves);
    }
    return greater(t + 1, std::ceil(exit));
}

}  // namespace voxcast::kernels
