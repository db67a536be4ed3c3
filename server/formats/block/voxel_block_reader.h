#pragma once

#include <memory>

#include "formats/block/voxel_block.h"

namespace voxcast {

/// `header` and `block` agree and have been checked: formats call openVoxelBlock(), which does that.
std::unique_ptr<VolumeReader> makeVoxelBlockReader(Source source, VolumeHeader header, VoxelBlock block);

}  // namespace voxcast
