#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/launch.h"
#include "kernels/sampling/hardware_sampler.h"
#include "kernels/tracers/occlusion_grid.h"

namespace voxcast::kernels {
namespace {

__global__ void buildOcclusionLevel(const __grid_constant__ Job job, int level, float* depths) {
    const glm::ivec3 cell = threadCell();
    const glm::ivec3 size = job.occlusion.sizeOf(level);
    if (cell.x < size.x && cell.y < size.y) buildOcclusionCell<HardwareSampler>(job, level, cell, depths);
}

}  // namespace

void launchOcclusionGrid(const Job& job, float* depths, CUstream_st* stream) {
    // The filter reads the unused ends of rows too. It gives them no weight, but they must not be NaN.
    static_cast<void>(cudaMemsetAsync(depths, 0, job.occlusion.count() * sizeof(float), stream));
    for (int level = 0; level < OcclusionGrid::kLevels; ++level)
        buildOcclusionLevel<<<blocksForCells(job.occlusion.sizeOf(level)), kCellThreads, 0, stream>>>(
            job, level, depths);
}

}  // namespace voxcast::kernels
