#pragma once

#include "kernels/sampling/ray.h"

// Trilinear interpolation within the unit cube.
namespace voxcast::kernels {

/// Returns where corner `i` of the cube lies, for i from 0 to 7.
VOXCAST_HD glm::ivec3 cornerOf(int i) {
    return {i & 1, i >> 1 & 1, i >> 2};
}

/// A polynomial in s, whose coefficients start with the constant.
struct Cubic {
    glm::vec4 coefficients;

    [[nodiscard]] VOXCAST_HD float at(float s) const {
        return coefficients.x + s * (coefficients.y + s * (coefficients.z + s * coefficients.w));
    }

    /// Returns an s from 0 to 1 at which it is below `sure`, with one fall through zero before it, or 0 if
    /// there is none. It must not start below zero by more than rounding.
    [[nodiscard]] VOXCAST_HD float firstBelow(float sure) const {
        // It is lowest either at the end or at its one local minimum. Each formula for that is precise for
        // one sign of c.z.
        const glm::vec4& c = coefficients;
        const float square = greater(1e-30F, c.z * c.z - 3 * c.w * c.y);
        const float root = square * inverseSqrt(square);
        const float dip =
            saturated((c.z > 0 ? -c.y : root - c.z) * reciprocal(c.z > 0 ? c.z + root : 3 * c.w));
        if (dip > 0 && at(dip) < sure) return dip;
        return at(1) < sure ? 1 : 0;
    }

    /// Returns an s just past the fall through zero that lies before `below`.
    [[nodiscard]] VOXCAST_HD float fallBefore(float below) const {
        constexpr int kHalvings = 9;
        float width = below;
        VOXCAST_UNROLL
        for (int i = 0; i < kHalvings; ++i) {
            width *= 0.5F;
            if (at(below - width) < 0) below -= width;
        }
        return below;
    }
};

/// A value at each corner of the cube.
struct AtCorners {
    float values[8];

    [[nodiscard]] VOXCAST_HD float at(glm::vec3 point) const {
        const auto across = [&](int i) { return lerp(values[i], values[i + 1], point.x); };
        return lerp(lerp(across(0), across(2), point.y), lerp(across(4), across(6), point.y), point.z);
    }

    /// Returns the values along a line, as a function of its t.
    [[nodiscard]] VOXCAST_HD Cubic along(const Ray& line) const {
        // Each blend is by a weight that is linear in t, and so raises the degree by one.
        const auto acrossX = [&](int i) {
            const float rise = values[i + 1] - values[i];
            return glm::vec2(values[i] + rise * line.origin.x, rise * line.direction.x);
        };
        const auto acrossY = [&](int i) {
            const glm::vec2 low = acrossX(i);
            const glm::vec2 rise = acrossX(i + 2) - low;
            const glm::vec2 start = low + rise * line.origin.y;
            return glm::vec3(start.x, start.y + rise.x * line.direction.y, rise.y * line.direction.y);
        };
        const glm::vec3 low = acrossY(0);
        const glm::vec3 rise = acrossY(4) - low;
        const glm::vec3 start = low + rise * line.origin.z;
        const glm::vec3 more = rise * line.direction.z;
        return {{start.x, start.y + more.x, start.z + more.y, more.z}};
    }
};

}  // namespace voxcast::kernels
