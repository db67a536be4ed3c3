#include "formats/mrc/mrc_geometry.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "formats/reader/geometry.h"

namespace voxcast {
namespace {

/// IMOD sets MAPR to this value for rows that run from the top down.
constexpr std::int32_t kReversedY = -2;

/// Returns the cell axes, counted from 0, along which columns, rows and sections run.
std::array<int, 3> cellAxesOf(const MrcHeader& mrc, std::vector<std::string>& warnings) {
    std::array<std::int32_t, 3> stated = mrc.cellAxis;
    if (stated[1] == kReversedY) stated[1] = 2;
    if (std::ranges::is_permutation(stated, std::array{1, 2, 3}))
        return {stated[0] - 1, stated[1] - 1, stated[2] - 1};
    warnings.push_back(fmt::format("MAPC, MAPR and MAPS are {}, {} and {}: 1, 2 and 3 are used", stated[0],
                                   stated[1], stated[2]));
    return {0, 1, 2};
}

/// Returns unit vectors along the cell's edges, as crystallography lays them: a along x, and b in the xy
/// plane.
glm::dmat4 cellDirections(const MrcHeader& mrc, std::vector<std::string>& warnings) {
    glm::dvec3 cosines(0);
    for (int i = 0; i < 3; ++i) {
        // Microscopes leave the angles at zero, which means a right angle.
        const double angle = mrc.cellAngles[i];
        if (angle != 0 && angle != 90) cosines[i] = std::cos(glm::radians(angle));
    }
    const double sinGamma = std::sqrt(1 - cosines.z * cosines.z);
    const double cy = (cosines.x - cosines.y * cosines.z) / sinGamma;
    glm::dmat4 directions(1);
    directions[1] = {cosines.z, sinGamma, 0, 0};
    directions[2] = {cosines.y, cy, std::sqrt(1 - cosines.y * cosines.y - cy * cy), 0};
    if (spansSpace(directions)) return directions;
    warnings.emplace_back("the cell's angles are impossible: right angles are used");
    return glm::dmat4(1);
}

/// Returns the spacing of columns, rows and sections.
glm::dvec3 spacingOf(const MrcHeader& mrc, const std::array<int, 3>& cellAxes, VolumeHeader& header) {
    std::array<double, 3> stated{};
    for (int i = 0; i < 3; ++i) {
        const std::int32_t intervals = mrc.intervals[cellAxes[i]];
        stated[i] =
            static_cast<double>(mrc.cellLengths[cellAxes[i]]) / (intervals > 0 ? intervals : mrc.size[i]);
    }
    const auto usable = [](double spacing) { return std::isfinite(spacing) && spacing > 0; };
    const auto known = std::ranges::find_if(stated, usable);
    if (known == stated.end()) {
        header.warnings.emplace_back("the header gives no cell size: the spacing is taken for 1");
        return glm::dvec3(1);
    }
    header.unit = "angstrom";
    glm::dvec3 spacing(*known);
    for (int i = 0; i < 3; ++i) {
        if (usable(stated[i])) spacing[i] = stated[i];
        if (!usable(stated[i]) || mrc.intervals[cellAxes[i]] < 1) {
            header.warnings.push_back(fmt::format("the header gives no spacing along {}: {:.6g} is used",
                                                  "xyz"[cellAxes[i]], spacing[i]));
        }
    }
    return spacing;
}

/// Returns the position of the first voxel. Electron microscopy gives it as ORIGIN, and crystallography as
/// start indices.
glm::dvec3 firstVoxel(const MrcHeader& mrc, const glm::dmat4& steps, std::vector<std::string>& warnings) {
    const glm::dvec3 byIndex(steps * glm::dvec4(mrc.start[0], mrc.start[1], mrc.start[2], 0));
    glm::dvec3 origin(mrc.origin[0], mrc.origin[1], mrc.origin[2]);
    if (origin == glm::dvec3(0)) return byIndex;
    if (!std::isfinite(glm::length(origin))) {
        warnings.emplace_back("ORIGIN is not finite and is ignored");
        return byIndex;
    }
    // IMOD's own origin is where zero lies as seen from the first voxel.
    if (mrc.imod && !mrc.imod->standardOrigin) origin = -origin;
    if (byIndex != glm::dvec3(0) && glm::distance(origin, byIndex) > glm::length(steps[0]) / 100)
        warnings.emplace_back("ORIGIN and NXSTART, NYSTART and NZSTART disagree: ORIGIN is used");
    return origin;
}

}  // namespace

glm::dmat4 mrcIndexToWorld(const MrcHeader& mrc, VolumeHeader& header) {
    const std::array<int, 3> cellAxes = cellAxesOf(mrc, header.warnings);
    const glm::dmat4 directions = cellDirections(mrc, header.warnings);
    const glm::dvec3 spacing = spacingOf(mrc, cellAxes, header);
    glm::dmat4 matrix(1);
    for (int i = 0; i < 3; ++i) matrix[i] = directions[cellAxes[i]] * spacing[i];
    matrix[3] = glm::dvec4(firstVoxel(mrc, matrix, header.warnings), 1);
    if (mrc.cellAxis[1] == kReversedY) {
        matrix[3] += matrix[1] * (mrc.size[1] - 1.0);
        matrix[1] = -matrix[1];
    }
    return withWorldScaled(matrix, glm::dvec3(1));
}

}  // namespace voxcast
