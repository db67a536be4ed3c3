#pragma once

#include "kernels/sampling/ray.h"
#include "kernels/tracers/scattering.h"

// Soft shadows and ambient occlusion without noise: cones are traced through ever coarser copies of the
// scene's optical depth.
namespace voxcast::kernels {

/// The greatest optical depth that a cell holds. Depths are interpolated, so more would widen its shadow.
inline constexpr float kDeepestCell = 3;

/// Interpolates a level's optical depth. `at` is measured in cells of the finest level, from the grid's
/// corner.
template <typename Sampler>
VOXCAST_HD float depthAt(const OcclusionGrid& grid, int level, glm::vec3 at) {
    return Sampler::occlusion(grid, level, at * reciprocal(static_cast<float>(1 << level)) + 1.0F);
}

/// The shares of the key light and of the ambient light that reach a point.
struct Visibility {
    float key;
    float ambient;
};

/// Traces a cone towards a lamp, and returns the share of its light that arrives.
template <typename Sampler>
VOXCAST_HD float lampVisibility(const OcclusionGrid& grid, const Lamp& lamp, glm::vec3 at) {
    // So many steps are taken together, so that their fetches overlap.
    constexpr int kTogether = 4;
    constexpr int kCoarsest = OcclusionGrid::kLevels - 1;
    const int stepsPerLevel = static_cast<int>(clamped(1 / lamp.spread, 4.0F, 32.0F));
    const float exit = spanInBox({at + 2.0F, lamp.towards}, glm::vec3(grid.cells + 4)).exit;
    float depth = 0;
    float distance = 0;
    const auto goesOn = [&] { return distance < exit && depth < 2 * kDeepestCell; };
    VOXCAST_KEEP_LOOP
    for (int level = 0; level <= kCoarsest && goesOn(); ++level) {
        const auto side = static_cast<float>(1 << level);
        const auto steps = static_cast<float>(level == 0 ? 2 * stepsPerLevel : stepsPerLevel);
        const float end = level == kCoarsest ? exit : lesser(exit, distance + side * steps);
        while (distance < end && goesOn()) {
            VOXCAST_UNROLL
            for (int i = 0; i < kTogether; ++i) {
                const float more = depthAt<Sampler>(grid, level, at + lamp.towards * (distance + side / 2));
                depth += distance < end ? more : 0;
                distance += distance < end ? side : 0;
            }
        }
    }
    return std::exp(-depth);
}

/// Traces a cone along each of an icosahedron's twelve directions that the surface faces, and returns the
/// share of ambient light that arrives.
template <typename Sampler>
VOXCAST_HD float ambientVisibility(const OcclusionGrid& grid, glm::vec3 at, glm::vec3 normal) {
    constexpr float kShort = 0.5257311F;
    constexpr float kLong = 0.8506508F;
    // A cell holds the depth along its most opaque axis, but seldom blocks all of a wide cone. This factor
    // makes up for that.
    constexpr float kCoverage = 0.45F;
    const float fog = 0.25F * (1 - lesser(1, glm::length(normal)));
    float seen = 0;
    float weights = 0;
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < 12; ++i) {
        const float a = (i & 1) != 0 ? kShort : -kShort;
        const float b = (i & 2) != 0 ? kLong : -kLong;
        const glm::vec3 direction =
            i < 4 ? glm::vec3(0, a, b) : (i < 8 ? glm::vec3(b, 0, a) : glm::vec3(a, b, 0));
        const float weight = greater(0, glm::dot(normal, direction)) + fog;
        if (weight < 0.02F) continue;
        float depth = 0;
        VOXCAST_UNROLL
        for (int level = 0; level < OcclusionGrid::kLevels - 1; ++level) {
            // The point is lifted by a cell of this level, so that a flat surface does not shade itself.
            depth += depthAt<Sampler>(grid, level,
                                      at + (normal + direction * 1.25F) * static_cast<float>(1 << level));
        }
        seen += (weight - 0.02F) * std::exp(-kCoverage * depth);
        weights += weight - 0.02F;
    }
    return seen / weights;
}

template <typename Sampler>
VOXCAST_OUTLINED_ON_CPU Visibility visibilityAt(const Job& job, glm::vec3 point, glm::vec3 normal) {
    const OcclusionGrid& grid = job.occlusion;
    const glm::vec3 at = (point - grid.corner) / grid.cellSide;
    return {lampVisibility<Sampler>(grid, job.lamps[0], at + normal * 2.0F),
            ambientVisibility<Sampler>(grid, at + normal * 0.5F, normal)};
}

/// Returns the light of the environment's lamps that matter sends back along a ray. The ray starts at the
/// matter, and `normal` is as in Matter. `ambientShare` is how much of the ambient light reaches it.
template <typename Sampler>
VOXCAST_OUTLINED_ON_CPU glm::vec3 environmentLightAt(const Job& job, const Ray& ray, glm::vec3 albedo,
                                                     glm::vec3 normal, float ambientShare) {
    const OcclusionGrid& grid = job.occlusion;
    const glm::vec3 at = (ray.origin - grid.corner) / grid.cellSide + normal * 2.0F;
    const Preview preview(fromLinear(albedo), normal, ray.direction, job.light.specular);
    glm::vec3 light(0);
    VOXCAST_KEEP_LOOP
    for (int i = 1; i < job.lampCount; ++i) {
        const Lamp& lamp = job.lamps[i];
        // This is the mean cosine over the lamp's disc.
        const float slant = 2 / (1 + std::sqrt(1 + lamp.spread * lamp.spread));
        // No cone is as wide as a large lamp, which is therefore shaded more as the ambient light is.
        const float share =
            lerp(lampVisibility<Sampler>(grid, lamp, at), ambientShare, saturated(lamp.spread - 0.25F));
        light += preview.litBy(lamp) * (slant * share);
    }
    return light;
}

}  // namespace voxcast::kernels
