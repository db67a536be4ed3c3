#include "kernels/launch.h"

#include "kernels/ray_caster.h"

namespace voxcast::kernels {
namespace {

// A warp covers 8 by 4 pixels, so its rays stay close in the texture cache and end together.
constexpr int kTileWidth = 8;
constexpr int kTileHeight = 16;
// Left alone, the compiler spends registers until too few warps remain to hide the fetches.
constexpr int kBlocksPerMultiprocessor = 8;

struct HardwareSampler {
    static constexpr int kSamplesInFlight = 4;

    static VOXCAST_HD float sample(const TextureRef& texture, glm::vec3 at) {
#ifdef __CUDA_ARCH__
        return tex3D<float>(texture.object, at.x, at.y, at.z) * texture.fullScale + texture.base;
#else
        __builtin_unreachable();
#endif
    }
};

template <bool Lit, bool ManyLayers>
__global__ void __launch_bounds__(kTileWidth* kTileHeight, kBlocksPerMultiprocessor)
    castRays(const __grid_constant__ Job job, std::uint8_t* output) {
    const glm::ivec2 inRect(blockIdx.x * kTileWidth + threadIdx.x, blockIdx.y * kTileHeight + threadIdx.y);
    if (inRect.x < job.rect.width && inRect.y < job.rect.height) {
        renderPixel<HardwareSampler, Lit, ManyLayers>(job, inRect, output);
    }
}

}  // namespace

void launchRayCaster(const Job& job, std::uint8_t* output, CUstream_st* stream) {
    const dim3 tiles((job.rect.width + kTileWidth - 1) / kTileWidth,
                     (job.rect.height + kTileHeight - 1) / kTileHeight);
    dispatchVariant(job, [&]<bool Lit, bool ManyLayers>() {
        castRays<Lit, ManyLayers><<<tiles, dim3(kTileWidth, kTileHeight), 0, stream>>>(job, output);
    });
}

}  // namespace voxcast::kernels
