// This file is compiled once for each instruction set, and must export no symbol but kTracers. The linker
// keeps an arbitrary copy of a shared inline function, perhaps with instructions that the processor lacks. So
// every call is inlined with `flatten`.
#include "render/backend/cpu/tracers.h"

#include "kernels/tracers/ray_caster.h"
#include "render/backend/cpu/run_groups.h"
#include "render/backend/cpu/run_reader.h"
#include "render/backend/cpu/vector_sampler.h"

namespace voxcast::VOXCAST_INSTRUCTION_SET {
namespace {

template <typename Tracer>
__attribute__((noinline, flatten)) void drawPatchWith(const kernels::Job& job, kernels::PixelRect patch,
                                                      kernels::Span visible, std::uint8_t* output) {
    for (int y = patch.y; y < patch.y + patch.height; ++y) {
        for (int x = patch.x; x < patch.x + patch.width; ++x)
            kernels::renderPixel<Tracer>(job, {x, y}, output, visible);
    }
}

__attribute__((flatten)) void drawPatch(const kernels::Job& job, kernels::PixelRect patch,
                                        kernels::Span visible, std::uint8_t* output) {
    kernels::dispatchTracer<VectorSampler>(
        job, [&]<typename Tracer>() { drawPatchWith<Tracer>(job, patch, visible, output); });
}

__attribute__((flatten)) void buildOcclusionCell(const kernels::Job& job, int level, glm::ivec3 cell,
                                                 float* depths) {
    kernels::buildOcclusionCell<VectorSampler>(job, level, cell, depths);
}

}  // namespace

constinit const Tracers kTracers{drawPatch, buildOcclusionCell};

}  // namespace voxcast::VOXCAST_INSTRUCTION_SET
