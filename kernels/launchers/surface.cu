#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/launch.h"
#include "kernels/sampling/hardware_sampler.h"
#include "kernels/sampling/parts.h"
#include "kernels/sampling/smoothing.h"

namespace voxcast::kernels {
namespace {

constexpr int kWarp = 32;

__global__ void numberSurfaceCells(const __grid_constant__ Boundary boundary, SurfaceCell* surface,
                                   std::uint32_t* numbers, std::uint32_t* count) {
    const glm::ivec3 cell = threadCell();
    if (cell.x >= boundary.cells.x || cell.y >= boundary.cells.y) return;
    const std::size_t index = cellIndex(cell, boundary.cells);
    numbers[index] =
        boundary.distances[index] == 0 ? atomicAdd(count, 1U) : kNoSurface + boundary.distances[index];
    if (numbers[index] < kNoSurface) surface[numbers[index]].place = cell;
}

/// One warp takes a cell, and each of its threads a row.
__global__ void smoothCells(const __grid_constant__ Boundary boundary, SurfaceCell* surface) {
    __shared__ CellSurroundings around;
    constexpr int kSide = CellSurroundings::kSide;
    SurfaceCell& cell = surface[blockIdx.x];
    const glm::ivec3 first = CellSurroundings::firstTexelOf(cell);
#pragma unroll 4
    for (int i = threadIdx.x; i < kSide * kSide * kSide; i += kWarp) {
        const glm::ivec3 at(i % kSide, i / kSide % kSide, i / (kSide * kSide));
        around.parts[at.z][at.y][at.x] = partOf<HardwareSampler>(boundary, first + at);
    }
    __syncthreads();
    constexpr int kCubes = CellSurroundings::kCubesSide;
    for (int i = threadIdx.x; i < kCubes * kCubes; i += kWarp) around.noteMixed(i % kCubes, i / kCubes);
    __syncthreads();
    const int row = threadIdx.x;
    if (row < SurfaceCell::kSide * SurfaceCell::kSide)
        around.finishRow(row % SurfaceCell::kSide, row / SurfaceCell::kSide, cell);
}

}  // namespace

void launchSurface(const Boundary& boundary, std::size_t surfaceCells, void* stored, std::uint32_t* counter,
                   CUstream_st* stream) {
    auto* surface = static_cast<SurfaceCell*>(stored);
    static_cast<void>(cudaMemsetAsync(counter, 0, sizeof(*counter), stream));
    numberSurfaceCells<<<blocksForCells(boundary.cells), kCellThreads, 0, stream>>>(
        boundary, surface, surfaceNumbersIn(stored, surfaceCells), counter);
    if (surfaceCells > 0) smoothCells<<<surfaceCells, kWarp, 0, stream>>>(boundary, surface);
}

}  // namespace voxcast::kernels
