#pragma once

#include "kernels/data/cells.h"

namespace voxcast {

/// Gives each cell its chessboard distance to the nearest visible cell, using all cores.
void fillDistanceMap(const kernels::ValueRange* cells, glm::ivec3 size, const kernels::VisibleValues& visible,
                     std::uint8_t* distances);

}  // namespace voxcast
