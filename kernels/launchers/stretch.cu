#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/launch.h"

namespace voxcast::kernels {
namespace {

__global__ void stretchTexels(cudaSurfaceObject_t surface, glm::ivec3 size, int base, int factor) {
    const glm::ivec3 at = threadCell();
    if (at.x >= size.x || at.y >= size.y) return;
    const int byte = at.x * sizeof(std::uint16_t);
    const int texel = surf3Dread<std::uint16_t>(surface, byte, at.y, at.z);
    surf3Dwrite(static_cast<std::uint16_t>((texel - base) * factor), surface, byte, at.y, at.z);
}

}  // namespace

void launchStretch(unsigned long long surface, glm::ivec3 size, int base, int factor, CUstream_st* stream) {
    stretchTexels<<<blocksForCells(size), kCellThreads, 0, stream>>>(surface, size, base, factor);
}

}  // namespace voxcast::kernels
