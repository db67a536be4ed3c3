#include "render/volume/geometry.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <glm/geometric.hpp>

namespace voxcast {

std::array<glm::dvec3, 8> cornersOf(const Level& grid) {
    std::array<glm::dvec3, 8> corners{};
    for (int corner = 0; corner < 8; ++corner) {
        glm::dvec4 index(-0.5, -0.5, -0.5, 1);
        for (int axis = 0; axis < 3; ++axis) {
            if ((corner >> axis & 1) != 0) index[axis] += static_cast<double>(grid.size[axis]);
        }
        corners[corner] = grid.indexToWorld * index;
    }
    return corners;
}

glm::dvec3 spacingOf(const Level& grid) {
    const glm::dvec3 x(grid.indexToWorld[0]);
    const glm::dvec3 y(grid.indexToWorld[1]);
    const glm::dvec3 z(grid.indexToWorld[2]);
    return {glm::length(x), glm::length(y), std::abs(glm::dot(z, glm::normalize(glm::cross(x, y))))};
}

double finestSpacingOf(const Level& grid) {
    const glm::dvec3 spacing = spacingOf(grid);
    return std::min({spacing.x, spacing.y, spacing.z});
}

glm::dvec3 extentOf(const Level& grid) {
    glm::dvec3 extent;
    for (int axis = 0; axis < 3; ++axis) {
        extent[axis] =
            glm::length(glm::dvec3(grid.indexToWorld[axis])) * static_cast<double>(grid.size[axis]);
    }
    return extent;
}

bool isSheet(const VolumeHeader& header) {
    const glm::dvec3 extent = extentOf(header.levels.front());
    return std::min({extent.x, extent.y, extent.z}) < glm::length(extent) / 40;
}

double defaultOpacityDistance(const VolumeHeader& header) {
    return glm::length(extentOf(header.levels.front())) / 200;
}

std::optional<double> millimetresIn(std::string_view unit) {
    constexpr std::pair<std::string_view, double> kUnits[] = {
        {"km", 1e6}, {"m", 1e3}, {"cm", 10}, {"mm", 1}, {"um", 1e-3}, {"nm", 1e-6}, {"angstrom", 1e-7}};
    for (const auto& [name, millimetres] : kUnits) {
        if (name == unit) return millimetres;
    }
    return std::nullopt;
}

double unitRatio(std::string_view from, std::string_view to) {
    const auto fromLength = millimetresIn(from);
    const auto toLength = millimetresIn(to);
    return fromLength && toLength ? *fromLength / *toLength : 1;
}

}  // namespace voxcast
