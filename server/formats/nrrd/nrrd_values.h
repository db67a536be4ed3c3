#pragma once

#include "formats/block/voxel_block.h"
#include "formats/nrrd/nrrd_header.h"

namespace voxcast {

/// Sets what the stored numbers mean in `header`: their scale, their unit, and the weighting of each channel
/// of a diffusion scan. Whether the file is a label map must be known.
void readNrrdValues(const NrrdHeader& nrrd, const VoxelBlock& block, VolumeHeader& header);

}  // namespace voxcast
