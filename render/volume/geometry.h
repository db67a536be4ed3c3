#pragma once

#include <array>
#include <string_view>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// Along the longest side of a grid of shadows.
inline constexpr double kMostShadowCells = 160;

/// The world positions of a grid's corners, half a voxel past its outer voxel centres.
std::array<glm::dvec3, 8> cornersOf(const Level& grid);

/// The distance between voxel centres along x and y, and between slices along their normal.
glm::dvec3 spacingOf(const Level& grid);

/// The least of those three.
double finestSpacingOf(const Level& grid);

/// The length of a grid along each of its own axes.
glm::dvec3 extentOf(const Level& grid);

/// Too thin to show a shape, as a single large image or a few slices are.
bool isSheet(const VolumeHeader& header);

/// A 200th of the volume's diagonal.
double defaultOpacityDistance(const VolumeHeader& header);

/// The length of a unit as VolumeHeader spells it, if it is a known one.
std::optional<double> millimetresIn(std::string_view unit);

/// How many of unit `to` make one of `from`; 1 unless both are known.
double unitRatio(std::string_view from, std::string_view to);

}  // namespace voxcast
