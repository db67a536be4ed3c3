#pragma once

#include "kernels/sampling/ray.h"

namespace voxcast {

/// The kernels' entry points, each of which runs on the calling thread. tracers.cpp defines them once for
/// each instruction set.
struct Tracers {
    /// Draws one patch, counted from the corner of the job's rectangle. No ray meets matter outside
    /// `visible`.
    void (*drawPatch)(const kernels::Job& job, kernels::PixelRect patch, kernels::Span visible,
                      std::uint8_t* output);
    void (*buildOcclusionCell)(const kernels::Job& job, int level, glm::ivec3 cell, float* depths);
};

namespace baseline {
extern const Tracers kTracers;
}

namespace avx2 {
extern const Tracers kTracers;
}

}  // namespace voxcast
