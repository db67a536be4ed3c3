#pragma once

#include "formats/block/voxel_block.h"

namespace voxcast {

/// Makes a volume of a block, once its files are known to be long enough to hold it. The sizes and
/// the type in `header` are filled in from the block.
OpenedVolume openVoxelBlock(const PinnedFile& headerFile, VolumeHeader header, const glm::dmat4& indexToWorld,
                            VoxelBlock block);

}  // namespace voxcast
