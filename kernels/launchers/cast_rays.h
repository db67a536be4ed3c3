#pragma once

#include "kernels/launchers/launch.h"
#include "kernels/sampling/hardware_sampler.h"
#include "kernels/sampling/patch_bounds.h"
#include "kernels/tracers/ray_caster.h"

// The ray caster's kernel, and how its threads are laid over the pixels. Only .cu files may include this.
namespace voxcast::kernels {

/// A thread block covers two patches (see patch_bounds.h) side by side.
inline constexpr int kBlockWidth = 2 * kPatchSide;
inline constexpr int kBlockThreads = kBlockWidth * kPatchSide;

/// Asking for this many blocks limits each thread's registers. Without a limit, the compiler uses so many
/// that too few warps remain to hide the latency of fetches.
template <typename Tracer>
inline constexpr int kBlocksPerMultiprocessor = Tracer::kPlain ? 8 : 5;

__device__ inline unsigned long long nanoseconds() {
    unsigned long long time = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

/// The texture unit serves a quad of four threads at once, and is a fifth slower if they read different
/// planes of the texture. So a quad takes a row or a column of pixels, whichever crosses fewer planes.
inline bool quadsAreColumns(const Job& job) {
    const auto planesAlong = [&](glm::vec3 side, int pixels) {
        return std::abs((job.layers[0].sceneToTexel * side).z) / static_cast<float>(pixels);
    };
    return planesAlong(job.camera.right, job.imageSize.x) > planesAlong(job.camera.up, job.imageSize.y);
}

/// Draws one pixel in each thread. A warp covers half a patch, so its rays stay close in the texture cache
/// and end together. `patches` holds each patch's visible span, and may be null.
template <typename Tracer, bool OneRay>
__global__ void __launch_bounds__(kBlockThreads, kBlocksPerMultiprocessor<Tracer>)
    castRays(const __grid_constant__ Job job, std::uint8_t* output, const Span* patches, bool columns,
             CastClock* clock) {
    if ((blockIdx.x | blockIdx.y | threadIdx.x | threadIdx.y | threadIdx.z) == 0)
        clock->started = nanoseconds();
    const glm::ivec2 patch(blockIdx.x * 2 + threadIdx.z, blockIdx.y);
    const glm::ivec2 inRect = patch * kPatchSide + (columns ? glm::ivec2(threadIdx.y, threadIdx.x)
                                                            : glm::ivec2(threadIdx.x, threadIdx.y));
    if (inRect.x >= job.rect.width || inRect.y >= job.rect.height) return;
    renderPixel<Tracer, OneRay>(job, inRect, output,
                                patches ? patches[patch.y * patchesOf(job.rect).x + patch.x] : wholeRay());
}

/// Fills `patches` with each patch's visible span and returns it, or returns null if the job cannot use such
/// spans.
const Span* launchPatchBounds(const Job& job, Span* patches, CUstream_st* stream);

void launchClockEnd(CastClock* clock, CUstream_st* stream);

template <typename Tracer, bool OneRay = false>
void launchRays(const Job& job, std::uint8_t* output, Span* patches, CastClock* clock, CUstream_st* stream) {
    const Span* bounds = launchPatchBounds(job, patches, stream);
    const glm::ivec2 count = patchesOf(job.rect);
    // The priority's value stays zero, which is the lowest.
    cudaLaunchAttribute priority{};
    priority.id = cudaLaunchAttributePriority;
    const cudaLaunchConfig_t launch{
        dim3((count.x + 1) / 2, count.y), dim3(kPatchSide, kPatchSide, 2), 0, stream, &priority, 1};
    // The caller gets any error from cudaGetLastError.
    static_cast<void>(cudaLaunchKernelEx(&launch, castRays<Tracer, OneRay>, job, output, bounds,
                                         quadsAreColumns(job), clock));
}

/// Most frames of a moving camera are plain jobs with one ray a pixel, so such jobs have their own kernels.
inline bool isPlainWithOneRay(const Job& job) {
    return isPlain(job) && job.samples.total == 1;
}

template <typename Unit>
void launchPlainRays(const Job& job, std::uint8_t* output, Span* patches, CastClock* clock,
                     CUstream_st* stream) {
    auto* launch = launchRays<PlainCompositing<SamplerOver<Unit>, false>, true>;
    if (job.lit) launch = launchRays<PlainCompositing<SamplerOver<Unit>, true>, true>;
    if (job.layers[0].texture.gradients)
        launch = launchRays<PlainCompositing<GradientSamplerOver<Unit>, true>, true>;
    launch(job, output, patches, clock, stream);
}

}  // namespace voxcast::kernels
