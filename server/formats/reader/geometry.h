#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

namespace voxcast {

/// Returns whether an index-to-world matrix is finite and gives its voxels a volume, at any scale.
bool spansSpace(const glm::dmat4& indexToWorld);

/// Completes the matrix of an image or a line, which has only `known` axes, with unit steps at right angles.
glm::dmat4 withMissingAxes(glm::dmat4 indexToWorld, int known);

/// Returns `spacing`, or 1 with a warning if it is zero or not finite.
double usableSpacing(double spacing, int axis, std::vector<std::string>& warnings);

/// Multiplies world x, y and z by `factors`, which changes the unit or, with -1, the direction.
glm::dmat4 withWorldScaled(glm::dmat4 indexToWorld, const glm::dvec3& factors);

/// Returns VolumeHeader's spelling of a unit of length: "um" for "Microns". Other words come back unchanged.
std::string standardUnit(std::string_view unit);

/// Returns the millimetres in a unit of any spelling, or nothing if the unit is unknown.
std::optional<double> millimetresPer(std::string_view unit);

}  // namespace voxcast
