#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/launch.h"
#include "kernels/sampling/hardware_sampler.h"
#include "kernels/sampling/parts.h"

namespace voxcast::kernels {
namespace {

__global__ void markVisibleCells(const ValueRange* cells, glm::ivec3 size,
                                 const __grid_constant__ VisibleValues visible, std::uint8_t* distances) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= size.x || cell.y >= size.y) return;
    distances[linearIndex(cell, size)] = initialDistance(cells[linearIndex(cell, size)], visible);
}

__global__ void markBoundaryCells(const ValueRange* cells, const __grid_constant__ Boundary boundary,
                                  std::uint8_t* distances, unsigned long long* count) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= boundary.cells.x || cell.y >= boundary.cells.y) return;
    const std::size_t index = cellIndex(cell, boundary.cells);
    distances[index] = initialDistance<HardwareSampler>(boundary, cell, cells[index]);
    if (distances[index] == 0) atomicAdd(count, 1ULL);
}

template <int Axis>
__global__ void spreadAlong(const std::uint8_t* from, glm::ivec3 size, std::uint8_t* to) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= size.x || cell.y >= size.y) return;
    to[linearIndex(cell, size)] = distanceAlongAxis(from, size, cell, Axis);
}

/// The marks are in `scratch`.
void spreadDistances(glm::ivec3 size, std::uint8_t* distances, std::uint8_t* scratch, CUstream_st* stream) {
    const dim3 blocks = blocksForCells(size);
    spreadAlong<0><<<blocks, kCellThreads, 0, stream>>>(scratch, size, distances);
    spreadAlong<1><<<blocks, kCellThreads, 0, stream>>>(distances, size, scratch);
    spreadAlong<2><<<blocks, kCellThreads, 0, stream>>>(scratch, size, distances);
}

}  // namespace

void launchDistanceMap(const ValueRange* cells, glm::ivec3 size, const VisibleValues& visible,
                       std::uint8_t* distances, std::uint8_t* scratch, CUstream_st* stream) {
    markVisibleCells<<<blocksForCells(size), kCellThreads, 0, stream>>>(cells, size, visible, scratch);
    spreadDistances(size, distances, scratch, stream);
}

void launchBoundaryMap(const ValueRange* cells, const Boundary& boundary, std::uint8_t* distances,
                       std::uint8_t* scratch, unsigned long long* count, CUstream_st* stream) {
    static_cast<void>(cudaMemsetAsync(count, 0, sizeof(*count), stream));
    markBoundaryCells<<<blocksForCells(boundary.cells), kCellThreads, 0, stream>>>(cells, boundary, scratch,
                                                                                   count);
    spreadDistances(boundary.cells, distances, scratch, stream);
}

}  // namespace voxcast::kernels
