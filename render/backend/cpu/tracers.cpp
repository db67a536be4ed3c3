// This file is compiled once for each instruction set, and must export no symbol but kTracers. The linker
// keeps an arbitrary copy of a shared inline function, perhaps with instructions that the processor lacks. So
// every call is inlined with `flatten`.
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
