#include "kernels/launchers/launch.h"

namespace voxcast::kernels {
namespace {

constexpr int kBlockX = 32;
constexpr int kBlockY = 8;

__device__ glm::ivec3 threadCell() {
    return glm::ivec3(blockIdx.x * kBlockX + threadIdx.x, blockIdx.y * kBlockY + threadIdx.y, blockIdx.z);
}

__global__ void markVisibleCells(const ValueRange* cells, glm::ivec3 size,
                                 const __grid_constant__ VisibleValues visible, std::uint8_t* distances) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= size.x || cell.y >= size.y) return;
    distances[linearIndex(cell, size)] = initialDistance(cells[linearIndex(cell, size)], visible);
}

template <int Axis>
__global__ void spreadDistances(const std::uint8_t* from, glm::ivec3 size, std::uint8_t* to) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= size.x || cell.y >= size.y) return;
    to[linearIndex(cell, size)] = distanceAlongAxis(from, size, cell, Axis);
}

}  // namespace

void launchDistanceMap(const ValueRange* cells, glm::ivec3 size, const VisibleValues& visible,
                       std::uint8_t* distances, std::uint8_t* scratch, CUstream_st* stream) {
    const dim3 blocks((size.x + kBlockX - 1) / kBlockX, (size.y + kBlockY - 1) / kBlockY, size.z);
    const dim3 threads(kBlockX, kBlockY);
    markVisibleCells<<<blocks, threads, 0, stream>>>(cells, size, visible, scratch);
    spreadDistances<0><<<blocks, threads, 0, stream>>>(scratch, size, distances);
    spreadDistances<1><<<blocks, threads, 0, stream>>>(distances, size, scratch);
    spreadDistances<2><<<blocks, threads, 0, stream>>>(scratch, size, distances);
}

}  // namespace voxcast::kernels
