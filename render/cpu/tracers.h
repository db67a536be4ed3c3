#pragma once

#include "kernels/job.h"

namespace voxcast {

/// The kernels for one thread. tracers.cpp is compiled once for each instruction set.
struct Tracers {
    /// `tile` is counted from the corner of the job's rectangle. `clear` is its clearDepth().
    void (*drawTile)(const kernels::Job& job, kernels::PixelRect tile, float clear, std::uint8_t* output);
    void (*buildOcclusionCell)(const kernels::Job& job, int level, glm::ivec3 cell, float* depths);
};

namespace baseline {
extern const Tracers kTracers;
}

namespace avx2 {
extern const Tracers kTracers;
}

}  // namespace voxcast
