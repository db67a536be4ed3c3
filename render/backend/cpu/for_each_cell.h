#pragma once

#include <oneapi/tbb/parallel_for.h>

#include "kernels/data/portable.h"

namespace voxcast {

/// Calls `visit(cell, linearIndex)` for a whole grid, on all cores.
template <typename Visit>
void forEachCell(glm::ivec3 size, const Visit& visit) {
    tbb::parallel_for(0, size.y * size.z, [&](int row) {
        for (glm::ivec3 cell(0, row % size.y, row / size.y); cell.x < size.x; ++cell.x) {
            visit(cell, kernels::linearIndex(cell, size));
        }
    });
}

}  // namespace voxcast
