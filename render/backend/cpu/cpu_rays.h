#pragma once

#include "kernels/data/job.h"
#include "render/backend/cpu/instruction_set.h"

// These functions run the kernels on all of the CPU's cores.
namespace voxcast {

void castRays(const InstructionSet& instructions, const kernels::Job& job, std::uint8_t* output);

/// Computes every level of the grid that job.occlusion describes, and writes it to `depths`.
void fillOcclusionGrid(const InstructionSet& instructions, const kernels::Job& job, float* depths);

}  // namespace voxcast
