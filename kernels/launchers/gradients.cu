#include "kernels/launchers/launch.h"

#include <cuda_fp16.h>

#include "kernels/launchers/cell_threads.h"
#include "kernels/sampling/hardware_sampler.h"

namespace voxcast::kernels {
namespace {

__global__ void storeDifferences(const __grid_constant__ TextureRef texture, float scale,
                                 cudaSurfaceObject_t surface) {
    const glm::ivec3 index = threadCell();
    const glm::ivec3 size = gradientGridSize(texture.size);
    if (index.x >= size.x || index.y >= size.y) return;
    const glm::ivec3 texel = index - 1;
    const auto along = [&](glm::ivec3 axis) {
        const float difference =
            HardwareSampler::fetch(texture, texel + axis) - HardwareSampler::fetch(texture, texel - axis);
        return __half_as_ushort(__float2half(difference * scale));
    };
    surf3Dwrite(make_ushort4(along({1, 0, 0}), along({0, 1, 0}), along({0, 0, 1}), 0), surface,
                index.x * static_cast<int>(kGradientBytes), index.y, index.z);
}

}  // namespace

void launchGradients(const TextureRef& texture, float scale, unsigned long long surface,
                     CUstream_st* stream) {
    storeDifferences<<<blocksForCells(gradientGridSize(texture.size)), kCellThreads, 0, stream>>>(
        texture, scale, surface);
}

}  // namespace voxcast::kernels
