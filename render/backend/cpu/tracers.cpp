// Compiled once for each instruction set. It must define no symbol but kTracers: of a shared inline function
// the linker keeps any one copy, which the processor might not run. So everything is flattened.
#include "render/backend/cpu/tracers.h"

#include "kernels/tracers/ray_caster.h"
#include "render/backend/cpu/run_batches.h"
#include "render/backend/cpu/run_reader.h"
#include "render/backend/cpu/vector_sampler.h"

namespace voxcast::VOXCAST_INSTRUCTION_SET {
namespace {

template <typename Tracer>
__attribute__((noinline, flatten)) void drawTileWith(const kernels::Job& job, kernels::PixelRect tile,
                                                     kernels::Span visible, std::uint8_t* output) {
    for (int y = tile.y; y < tile.y + tile.height; ++y) {
        for (int x = tile.x; x < tile.x + tile.width; ++x)
            kernels::renderPixel<Tracer>(job, {x, y}, output, visible);
    }
}

__attribute__((flatten)) void drawTile(const kernels::Job& job, kernels::PixelRect tile,
                                       kernels::Span visible, std::uint8_t* output) {
    kernels::dispatchTracer<VectorSampler>(
        job, [&]<typename Tracer>() { drawTileWith<Tracer>(job, tile, visible, output); });
}

__attribute__((flatten)) void buildOcclusionCell(const kernels::Job& job, int level, glm::ivec3 cell,
                                                 float* depths) {
    kernels::buildOcclusionCell<VectorSampler>(job, level, cell, depths);
}

}  // namespace

constinit const Tracers kTracers{drawTile, buildOcclusionCell};

}  // namespace voxcast::VOXCAST_INSTRUCTION_SET
