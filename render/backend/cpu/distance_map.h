#pragma once

#include "kernels/data/cells.h"

namespace voxcast {

/// Turns the starting values of kernels::initialDistance() into distances, using all cores.
void spreadDistances(glm::ivec3 size, std::uint8_t* distances);

/// Gives each cell its chessboard distance to the nearest visible cell, using all cores.
void fillDistanceMap(const kernels::ValueRange* cells, glm::ivec3 size, const kernels::VisibleValues& visible,
                     std::uint8_t* distances);

}  // namespace voxcast
