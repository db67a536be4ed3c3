#pragma once

#include "kernels/sampling/software_sampler.h"
#include "kernels/tracers/isosurface.h"

// Soft shadows and ambient occlusion without noise: cones are traced through ever coarser copies of the
// scene's optical depth. The grid does not depend on the camera, so clients with the same look share it.
namespace voxcast::kernels {

/// The greatest optical depth that a cell holds. Depths are interpolated, so more would widen its shadow.
inline constexpr float kDeepestCell = 3;

/// Merges the optical depths of a cube's eight parts. It takes the axis along which the cube hides most, so
/// that a thin wall still blocks light at coarser levels.
VOXCAST_HD float mergeDepths(const float (&parts)[8]) {
    float clearest = 1;
    VOXCAST_UNROLL
    for (int bit = 1; bit < 8; bit *= 2) {
        float passed = 0;
        VOXCAST_UNROLL
        for (int i = 0; i < 8; ++i) passed += (i & bit) == 0 ? std::exp(-parts[i] - parts[i | bit]) : 0;
        clearest = lesser(clearest, passed / 4);
    }
    return lesser(kDeepestCell, -std::log(clearest));
}

VOXCAST_HD bool cutAway(const Job& job, glm::vec3 point) {
    for (int i = 0; i < job.cutCount; ++i) {
        if (glm::dot(job.cuts[i].normal, point) < job.cuts[i].offset) return true;
    }
    return false;
}

/// Whether an isosurface passes between the corners of a cube.
template <typename Sampler>
VOXCAST_HD bool holdsSurface(const Job& job, glm::vec3 corner, float side) {
    for (int i = 0; i < job.layerCount; ++i) {
        const Layer& layer = job.layers[i];
        bool inside = false;
        bool outside = false;
        for (int j = 0; j < 8; ++j) {
            const glm::vec3 point = corner + glm::vec3(j & 1, j >> 1 & 1, j >> 2) * side;
            const glm::vec3 at = layer.sceneToTexel * point + layer.texelOffset;
            Side here = layer.labels ? Side::Outside : Side::Unknown;
            if (within(layer.texture, at))
                here = cutAway(job, point) ? Side::Outside : sideAt<Sampler>(layer, at);
            inside = inside || here == Side::Inside;
            outside = outside || here == Side::Outside;
        }
        if (inside && outside) return true;
    }
    return false;
}

template <typename Sampler>
VOXCAST_HD float extinctionAt(const Job& job, glm::vec3 point) {
    if (cutAway(job, point)) return 0;
    Mixture<Sampler> mixture(job, false, {});
    for (int i = 0; i < job.layerCount; ++i) {
        const Layer& layer = job.layers[i];
        const glm::vec3 at = layer.sceneToTexel * point + layer.texelOffset;
        if (within(layer.texture, at)) mixture.add(layer, at, valueAt<Sampler>(layer, at));
    }
    return mixture.matter().extinction;
}

/// Fills in one cell of a level. `cell` counts the border too. The finer levels must be complete.
template <typename Sampler>
VOXCAST_HD void buildOcclusionCell(const Job& job, int level, glm::ivec3 cell, float* depths) {
    const OcclusionGrid& grid = job.occlusion;
    const glm::ivec3 size = grid.sizeOf(level);
    bool border = false;
    for (int axis = 0; axis < 3; ++axis) border = border || cell[axis] == 0 || cell[axis] == size[axis] - 1;
    float& depth = depths[grid.starts[level] + linearIndex(cell, size)];
    if (level == 0 && job.method == Method::Isosurface) {
        const glm::vec3 corner = grid.corner + glm::vec3(cell - 1) * grid.cellSide;
        depth = !border && holdsSurface<Sampler>(job, corner, grid.cellSide) ? kDeepestCell : 0;
        return;
    }
    float parts[8] = {};
    for (int i = 0; i < 8 && !border; ++i) {
        const glm::ivec3 part = (cell - 1) * 2 + glm::ivec3(i & 1, i >> 1 & 1, i >> 2);
        const float side = grid.cellSide / 2;
        parts[i] = level == 0
                       ? side * extinctionAt<Sampler>(job, grid.corner + (glm::vec3(part) + 0.5F) * side)
                       : depths[grid.starts[level - 1] + linearIndex(part + 1, grid.sizeOf(level - 1))];
    }
    depth = mergeDepths(parts);
}

/// Interpolates a level's optical depth. `at` is measured in cells of the finest level, from the grid's
/// corner.
VOXCAST_HD float depthAt(const OcclusionGrid& grid, int level, glm::vec3 at) {
    return sampleLinear<Addressing::Clamp>(grid.depths + grid.starts[level], grid.sizeOf(level),
                                           at * (1.0F / static_cast<float>(1 << level)) + 1.0F);
}

/// The shares of the key light and of the ambient light that reach a point.
struct Visibility {
    float key;
    float ambient;
};

VOXCAST_HD float keyVisibility(const OcclusionGrid& grid, const Light& light, glm::vec3 at) {
    const int stepsPerLevel = static_cast<int>(clamped(1 / light.spread, 4.0F, 32.0F));
    const float exit = spanInBox(at + 2.0F, safeInverse(light.towards), glm::vec3(grid.cells + 4)).exit;
    float depth = 0;
    float distance = 0;
    for (int step = 0; distance < exit && depth < 2 * kDeepestCell; ++step) {
        const int level = clamped(step / stepsPerLevel - 1, 0, OcclusionGrid::kLevels - 1);
        const auto side = static_cast<float>(1 << level);
        depth += depthAt(grid, level, at + light.towards * (distance + side / 2));
        distance += side;
    }
    return std::exp(-depth);
}

/// Traces a cone along each of an icosahedron's twelve directions that the surface faces, and returns the
/// share of ambient light that arrives.
VOXCAST_HD float ambientVisibility(const OcclusionGrid& grid, glm::vec3 at, glm::vec3 normal) {
    constexpr float kShort = 0.5257311F;
    constexpr float kLong = 0.8506508F;
    // A cell holds the depth along its most opaque axis, but seldom blocks all of a wide cone. This factor
    // makes up for that.
    constexpr float kCoverage = 0.45F;
    const float fog = 0.25F * (1 - lesser(1, glm::length(normal)));
    float seen = 0;
    float weights = 0;
    for (int i = 0; i < 12; ++i) {
        const float a = (i & 1) != 0 ? kShort : -kShort;
        const float b = (i & 2) != 0 ? kLong : -kLong;
        const glm::vec3 direction =
            i < 4 ? glm::vec3(0, a, b) : (i < 8 ? glm::vec3(b, 0, a) : glm::vec3(a, b, 0));
        const float weight = greater(0, glm::dot(normal, direction)) + fog;
        if (weight < 0.02F) continue;
        float depth = 0;
        for (int level = 0; level < OcclusionGrid::kLevels - 1; ++level) {
            // The point is lifted by a cell of this level, so that a flat surface does not shade itself.
            depth += depthAt(grid, level, at + (normal + direction * 1.25F) * static_cast<float>(1 << level));
        }
        seen += (weight - 0.02F) * std::exp(-kCoverage * depth);
        weights += weight - 0.02F;
    }
    return seen / weights;
}

VOXCAST_OUTLINED Visibility visibilityAt(const Job& job, glm::vec3 point, glm::vec3 normal) {
    const OcclusionGrid& grid = job.occlusion;
    const glm::vec3 at = (point - grid.corner) / grid.cellSide;
    return {keyVisibility(grid, job.light, at + normal * 2.0F),
            ambientVisibility(grid, at + normal * 0.5F, normal)};
}

}  // namespace voxcast::kernels
