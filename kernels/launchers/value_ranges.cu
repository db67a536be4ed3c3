#include "kernels/launchers/launch.h"

namespace voxcast::kernels {
namespace {

constexpr int kThreads = 256;
constexpr int kWarp = 32;

/// Undoes the texture unit's normalising, so that the value is exactly the one that the CPU would read.
__device__ float storedTexel(const TextureRef& texture, int x, int y, int z) {
    const float value = tex3D<float>(texture.object, x + 0.5F, y + 0.5F, z + 0.5F);
    return texture.type == TexelType::Float32 ? value : rintf(value * texture.fullScale + texture.base);
}

// A block takes this many cells. Neighbouring cells share texels, so the block fetches each once into a tile.
constexpr int kCellsX = 8;
constexpr int kCellsY = 4;
constexpr int kCellsZ = 4;
constexpr int kTileX = kCellsX * kCellSide + 1;
constexpr int kTileY = kCellsY * kCellSide + 1;
constexpr int kTileZ = kCellsZ * kCellSide + 1;

__global__ void findCellRanges(TextureRef texture, ValueRange* cells) {
    __shared__ float tile[kTileZ][kTileY][kTileX];
    const glm::ivec3 firstCell(blockIdx.x * kCellsX, blockIdx.y * kCellsY, blockIdx.z * kCellsZ);
    for (int i = threadIdx.x; i < kTileX * kTileY * kTileZ; i += kThreads) {
        const int x = i % kTileX;
        const int y = i / kTileX % kTileY;
        const int z = i / (kTileX * kTileY);
        tile[z][y][x] = storedTexel(texture, firstCell.x * kCellSide + x, firstCell.y * kCellSide + y,
                                    firstCell.z * kCellSide + z);
    }
    __syncthreads();

    const int thread = threadIdx.x;
    const glm::ivec3 inBlock(thread % kCellsX, thread / kCellsX % kCellsY, thread / (kCellsX * kCellsY));
    const glm::ivec3 cell = firstCell + inBlock;
    const glm::ivec3 size = cellGridSize(texture.size);
    if (inBlock.z >= kCellsZ || cell.x >= size.x || cell.y >= size.y || cell.z >= size.z) return;
    cells[linearIndex(cell, size)] =
        cellRange(inBlock, [&](glm::ivec3 at) { return tile[at.z][at.y][at.x]; });
}

/// Each warp writes one partial range.
__global__ void reduceRanges(const ValueRange* ranges, std::size_t count, ValueRange* partial) {
    const unsigned thread = blockIdx.x * kThreads + threadIdx.x;
    ValueRange range;
    for (std::size_t i = thread; i < count; i += gridDim.x * kThreads) range.include(ranges[i]);
    for (int offset = kWarp / 2; offset > 0; offset /= 2) {
        range.include({__shfl_down_sync(~0U, range.low, offset), __shfl_down_sync(~0U, range.high, offset)});
    }
    if (thread % kWarp == 0) partial[thread / kWarp] = range;
}

}  // namespace

void launchCellRanges(const TextureRef& texture, ValueRange* cells, CUstream_st* stream) {
    const glm::ivec3 size = cellGridSize(texture.size);
    const dim3 blocks((size.x + kCellsX - 1) / kCellsX, (size.y + kCellsY - 1) / kCellsY,
                      (size.z + kCellsZ - 1) / kCellsZ);
    findCellRanges<<<blocks, kThreads, 0, stream>>>(texture, cells);
}

void launchRangeReduction(const ValueRange* ranges, std::size_t count, ValueRange* partial,
                          CUstream_st* stream) {
    reduceRanges<<<kPartialRanges * kWarp / kThreads, kThreads, 0, stream>>>(ranges, count, partial);
}

}  // namespace voxcast::kernels
