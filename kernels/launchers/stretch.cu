#include "kernels/launchers/launch.h"

namespace voxcast::kernels {
namespace {

constexpr int kBlockX = 32;
constexpr int kBlockY = 8;

__global__ void stretchTexels(cudaSurfaceObject_t surface, glm::ivec3 size, int base, int factor) {
    const int x = blockIdx.x * kBlockX + threadIdx.x;
    const int y = blockIdx.y * kBlockY + threadIdx.y;
    if (x >= size.x || y >= size.y) return;
    const int byte = x * sizeof(std::uint16_t);
    const int texel = surf3Dread<std::uint16_t>(surface, byte, y, blockIdx.z);
    surf3Dwrite(static_cast<std::uint16_t>((texel - base) * factor), surface, byte, y, blockIdx.z);
}

}  // namespace

void launchStretch(unsigned long long surface, glm::ivec3 size, int base, int factor, CUstream_st* stream) {
    const dim3 blocks((size.x + kBlockX - 1) / kBlockX, (size.y + kBlockY - 1) / kBlockY, size.z);
    stretchTexels<<<blocks, dim3(kBlockX, kBlockY), 0, stream>>>(surface, size, base, factor);
}

}  // namespace voxcast::kernels
