#pragma once

#include "render/volume/volume_reader.h"

namespace voxcast {

/// Returns a sink that takes the rows of a box of `size` in any order, and hands reduced planes to `sink`.
/// Each block of `factors` voxels becomes one voxel: the mean of its finite values that are not padding or,
/// for ids, the value at its middle. A block that holds only padding stays padding.
RowSink reducingSink(const VolumeHeader& header, const Index3& size, const Index3& factors, bool ids,
                     PlaneSink sink);

}  // namespace voxcast
