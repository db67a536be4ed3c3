#pragma once

#include "formats/block/voxel_block.h"
#include "formats/nrrd/nrrd_header.h"

namespace voxcast {

/// If the file is a segmentation of 3D Slicer's, makes `header` a label map with its segments.
void readSlicerSegments(const NrrdHeader& nrrd, const VoxelBlock& block, VolumeHeader& header);

}  // namespace voxcast
