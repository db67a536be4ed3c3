#pragma once

#include "kernels/data/portable.h"

// How kernels that take a thread for each element of a 3D grid are launched. Only .cu files may include this.
namespace voxcast::kernels {

inline constexpr dim3 kCellThreads(16, 8);

inline dim3 blocksForCells(glm::ivec3 size) {
    return {(size.x + kCellThreads.x - 1) / kCellThreads.x, (size.y + kCellThreads.y - 1) / kCellThreads.y,
            static_cast<unsigned>(size.z)};
}

/// Returns the thread's element, whose x or y may lie past the grid.
__device__ inline glm::ivec3 threadCell() {
    return glm::ivec3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                      blockIdx.z);
}

}  // namespace voxcast::kernels
