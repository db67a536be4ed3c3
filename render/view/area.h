#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>

namespace voxcast {

/// A rectangle of a picture, in pixels from its top left corner.
struct Area {
    glm::dvec2 low{};
    glm::dvec2 high{};

    static Area around(const glm::dvec2& centre, const glm::dvec2& size) {
        return {centre - size / 2.0, centre + size / 2.0};
    }

    [[nodiscard]] glm::dvec2 size() const { return high - low; }
    [[nodiscard]] glm::dvec2 centre() const { return (low + high) / 2.0; }
    [[nodiscard]] Area grown(double margin) const { return {low - margin, high + margin}; }

    [[nodiscard]] bool holds(const glm::dvec2& point) const {
        return point.x >= low.x && point.x <= high.x && point.y >= low.y && point.y <= high.y;
    }

    /// Returns the number of square pixels that lie in both.
    [[nodiscard]] double overlap(const Area& other) const {
        const glm::dvec2 shared = glm::max(glm::min(high, other.high) - glm::max(low, other.low), 0.0);
        return shared.x * shared.y;
    }
};

}  // namespace voxcast
