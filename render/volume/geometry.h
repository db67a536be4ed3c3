#pragma once

#include <array>
#include <string_view>

#include "render/volume/volume_reader.h"

// The sizes and positions of a volume's grid in the world, and units of length.
namespace voxcast {

/// The most cells along the longest side of the occlusion grid, from which shadows are computed.
inline constexpr double kMostShadowCells = 160;

/// The world positions of a grid's corners, half a voxel past its outer voxel centres.
std::array<glm::dvec3, 8> cornersOf(const Level& grid);

/// Returns the distance between voxel centres along x and y, and between planes along their normal.
glm::dvec3 spacingOf(const Level& grid);

/// Returns the least component of spacingOf().
double finestSpacingOf(const Level& grid);

/// The length of a grid along each of its own axes.
glm::dvec3 extentOf(const Level& grid);

/// Whether the volume is too thin to show a shape, as a single large image or a few planes are.
bool isSheet(const VolumeHeader& header);

/// The default opacity distance is a 200th of the volume's diagonal.
double defaultOpacityDistance(const VolumeHeader& header);

/// Returns the length in millimetres of a unit as VolumeHeader spells it, or nothing if the unit is unknown.
std::optional<double> millimetresIn(std::string_view unit);

/// How many of unit `to` make one of `from`; 1 unless both are known.
double unitRatio(std::string_view from, std::string_view to);

}  // namespace voxcast
