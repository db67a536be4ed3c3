#include "kernels/launchers/cell_threads.h"
#include "kernels/launchers/timing.h"
#include "kernels/sampling/hardware_sampler.h"
#include "kernels/tracers/mesh_lighting.h"

namespace voxcast::kernels {
namespace {

__global__ void lightMeshes(const __grid_constant__ Job job, const __grid_constant__ MeshColors meshes,
                            BackdropPixel* surfaces) {
    const glm::ivec2 at(threadCell());
    if (at.x < job.rect.width && at.y < job.rect.height)
        lightMeshPixel<HardwareSampler>(job, meshes, at, surfaces);
}

}  // namespace

void launchMeshLighting(const Job& job, const MeshColors& meshes, BackdropPixel* surfaces,
                        CUstream_st* stream) {
    launchUnhurried(lightMeshes, blocksForCells({job.rect.width, job.rect.height, 1}), kCellThreads, stream,
                    job, meshes, surfaces);
}

}  // namespace voxcast::kernels
