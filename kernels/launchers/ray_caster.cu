#include "kernels/launchers/cast_rays.h"
#include "kernels/sampling/hardware_sampler.h"

namespace voxcast::kernels {
namespace {

constexpr int kCellsWide = 8;
constexpr int kCellsHigh = 16;

dim3 blocksFor(int width, int height, int depth) {
    return dim3((width + kCellsWide - 1) / kCellsWide, (height + kCellsHigh - 1) / kCellsHigh, depth);
}

__device__ glm::ivec3 threadCell() {
    return glm::ivec3(blockIdx.x * kCellsWide + threadIdx.x, blockIdx.y * kCellsHigh + threadIdx.y,
                      blockIdx.z);
}

__global__ void boundPatches(const __grid_constant__ Job job, Span* patches) {
    const glm::ivec2 patch(threadCell());
    const glm::ivec2 count = patchesOf(job.rect);
    if (patch.x < count.x && patch.y < count.y)
        patches[patch.y * count.x + patch.x] = visibleSpanOf(job, patch);
}

__global__ void noteEnd(CastClock* clock) {
    clock->ended = nanoseconds();
}

__global__ void buildOcclusionLevel(const __grid_constant__ Job job, int level, float* depths) {
    const glm::ivec3 cell = threadCell();
    const glm::ivec3 size = job.occlusion.sizeOf(level);
    if (cell.x < size.x && cell.y < size.y) buildOcclusionCell<HardwareSampler>(job, level, cell, depths);
}

}  // namespace

const Span* launchPatchBounds(const Job& job, Span* patches, CUstream_st* stream) {
    if (!boundsPatches(job)) return nullptr;
    const glm::ivec2 count = patchesOf(job.rect);
    boundPatches<<<blocksFor(count.x, count.y, 1), dim3(kCellsWide, kCellsHigh), 0, stream>>>(job, patches);
    return patches;
}

void launchClockEnd(CastClock* clock, CUstream_st* stream) {
    noteEnd<<<1, 1, 0, stream>>>(clock);
}

void launchRayCaster(const Job& job, std::uint8_t* output, Span* patches, CastClock* clock,
                     CUstream_st* stream) {
    if (isPlainWithOneRay(job)) {
        launchPlainRays<TextureUnit>(job, output, patches, clock, stream);
    } else {
        dispatchTracer<HardwareSampler>(
            job, [&]<typename Tracer>() { launchRays<Tracer>(job, output, patches, clock, stream); });
    }
    launchClockEnd(clock, stream);
}

void launchOcclusionGrid(const Job& job, float* depths, CUstream_st* stream) {
    for (int level = 0; level < OcclusionGrid::kLevels; ++level) {
        const glm::ivec3 size = job.occlusion.sizeOf(level);
        buildOcclusionLevel<<<blocksFor(size.x, size.y, size.z), dim3(kCellsWide, kCellsHigh), 0, stream>>>(
            job, level, depths);
    }
}

}  // namespace voxcast::kernels
