#pragma once

#include "kernels/data/cells.h"
#include "kernels/sampling/ray.h"

// Skipping empty space with a layer's distance map.
namespace voxcast::kernels {

struct MappedCell {
    glm::vec3 index;
    /// The distance to the nearest visible cell, in cells.
    int distance;
};

/// Looks up the cell nearest to texel coordinates `at` in the distance map.
VOXCAST_HD MappedCell cellAt(const Layer& layer, glm::vec3 at) {
    glm::ivec3 cell;
    glm::vec3 index;
    VOXCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const WholeNumber whole =
            wholePart(clamped((at[axis] - 0.5F) * (1.0F / kCellSide), 0.0F, layer.lastCell[axis]));
        cell[axis] = whole.index;
        index[axis] = whole.value;
    }
    // A texture has at most 4,096 cells a side, so only the last product needs 64 bits.
    const auto row = static_cast<std::uint32_t>(cell.z * layer.cells.y + cell.y);
    return {index,
            loadConstant(layer.distances + std::size_t{row} * static_cast<std::uint32_t>(layer.cells.x) +
                         static_cast<std::uint32_t>(cell.x))};
}

/// Returns `t` if its cell may show anything, and otherwise the first whole t past the clear cube around that
/// cell. Leaps land on the samples that marching would take, so skipping never changes a picture.
VOXCAST_HD float leapOverEmptyCells(const Layer& layer, const LayerRay& ray, float t) {
    // This margin, in texels, exceeds the rounding error of a position in the largest texture.
    constexpr float kMargin = 1.0F / 64;

    const auto [cell, distance] = cellAt(layer, ray.at(t));
    if (distance == 0) return t;

    // The reach is the distance in cells from the cell's middle to the faces of the clear cube around it.
    const float reach = static_cast<float>(distance) - (0.5F + kMargin / kCellSide);
    float exit = kInfinity;
    VOXCAST_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const float face = cell[axis] + reach * std::copysign(1.0F, ray.inverseDirection[axis]);
        const float plane = face * kCellSide + (kCellSide + 1) / 2.0F;
        const float leaves = (plane - ray.origin[axis]) * ray.inverseDirection[axis];
        exit = axis == 0 ? leaves : lesser(exit, leaves);
    }
    return greater(t + 1, std::ceil(exit));
}

}  // namespace voxcast::kernels
