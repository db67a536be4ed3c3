#include "kernels/launchers/launch.h"

#include <cuda_fp16.h>

#include "kernels/sampling/hardware_sampler.h"

namespace voxcast::kernels {
namespace {

constexpr int kBlockX = 32;
constexpr int kBlockY = 8;

__global__ void storeDifferences(const __grid_constant__ TextureRef texture, cudaSurfaceObject_t surface) {
    const glm::ivec3 index(blockIdx.x * kBlockX + threadIdx.x, blockIdx.y * kBlockY + threadIdx.y,
                           blockIdx.z);
    const glm::ivec3 size = gradientGridSize(texture.size);
    if (index.x >= size.x || index.y >= size.y) return;
    const glm::ivec3 texel = index - 1;
    const auto along = [&](glm::ivec3 axis) {
        const float difference =
            HardwareSampler::fetch(texture, texel + axis) - HardwareSampler::fetch(texture, texel - axis);
        // The greatest finite half float is 65,504.
        return __half_as_ushort(__float2half(clamped(difference, -65504.0F, 65504.0F)));
    };
    surf3Dwrite(make_ushort4(along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1}), 0), surface,
                index.x * static_cast<int>(kGradientBytes), index.y, index.z);
}

}  // namespace

void launchGradients(const TextureRef& texture, unsigned long long surface, CUstream_st* stream) {
    const glm::ivec3 size = gradientGridSize(texture.size);
    const dim3 blocks((size.x + kBlockX - 1) / kBlockX, (size.y + kBlockY - 1) / kBlockY, size.z);
    storeDifferences<<<blocks, dim3(kBlockX, kBlockY), 0, stream>>>(texture, surface);
}

}  // namespace voxcast::kernels
