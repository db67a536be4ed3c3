#pragma once

#include "kernels/data/job.h"
#include "render/backend/cpu/instruction_set.h"

// The kernels, spread over all cores.
namespace voxcast {

void castRays(const InstructionSet& instructions, const kernels::Job& job, std::uint8_t* output);

/// Fills every level of job.occlusion, for whose depths this stands.
void fillOcclusionGrid(const InstructionSet& instructions, const kernels::Job& job, float* depths);

}  // namespace voxcast
