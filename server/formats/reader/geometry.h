#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace voxcast {

/// Whether an index-to-world matrix is finite and gives its voxels a volume, at any scale.
bool spansSpace(const glm::dmat4& indexToWorld);

/// Gives the axes from `known` on, which an image or a line lacks, unit steps at right angles.
glm::dmat4 withMissingAxes(glm::dmat4 indexToWorld, int known);

/// `spacing`, or 1 with a warning if it is zero or not finite.
double usableSpacing(double spacing, int axis, std::vector<std::string>& warnings);

/// Multiplies world x, y and z by `factors`: a change of unit, or with -1 of direction.
glm::dmat4 withWorldScaled(glm::dmat4 indexToWorld, const glm::dvec3& factors);

/// VolumeHeader's spelling of a unit of length: "um" for "Microns". Other words come back unchanged.
std::string standardUnit(std::string_view unit);

/// The length of a unit in any spelling, if it is a known one.
std::optional<double> millimetresPer(std::string_view unit);

}  // namespace voxcast
