#pragma once

#include "kernels/sampling/sampling.h"

// Which part of a label map or a mask a voxel belongs to.
namespace voxcast::kernels {

template <typename Sampler>
VOXCAST_HD Part partOf(const Boundary& boundary, glm::ivec3 texel) {
    const float stored = Sampler::fetch(boundary.texture, texel) - boundary.lowest + 0.5F;
    const int index = static_cast<int>(clamped(stored, 0.0F, boundary.lastIndex));
    if (loadConstant(boundary.counts + index) == 0) return kNothing;
    return boundary.isMask ? 1 : index + 1;
}

/// Returns the index of the first boundary in a set that is not empty.
VOXCAST_HD int firstOf(BoundarySet set) {
#ifdef __CUDA_ARCH__
    return __ffs(static_cast<int>(set)) - 1;
#else
    return std::countr_zero(set);
#endif
}

/// Returns the part of the voxel that holds a point of the scene. `boundary` is a set of one.
template <typename Sampler>
VOXCAST_HD Part partAt(const Job& job, BoundarySet boundary, glm::vec3 point) {
    const Boundary& parts = job.boundaries[firstOf(boundary)];
    const glm::vec3 at = parts.toTexels(point);
    return within(parts.texture, at) ? partOf<Sampler>(parts, texelAt(at)) : parts.outside;
}

/// Whether the voxels of a layer's mask take away a point of the scene.
template <typename Sampler>
VOXCAST_HD bool maskedOut(const Job& job, const Layer& layer, glm::vec3 point) {
    return layer.mask != 0 && partAt<Sampler>(job, layer.mask, point) == kNothing;
}

/// Returns a cell's starting value in a boundary's distance transform, as initialDistance() does for values.
template <typename Sampler>
VOXCAST_HD std::uint8_t initialDistance(const Boundary& boundary, glm::ivec3 cell, ValueRange labels) {
    if (!(labels.low < labels.high)) return kMaxCellDistance;
    const ValueRange parts = cellRange(
        cell, [&](glm::ivec3 texel) { return static_cast<float>(partOf<Sampler>(boundary, texel)); });
    return parts.low < parts.high ? 0 : kMaxCellDistance;
}

}  // namespace voxcast::kernels
