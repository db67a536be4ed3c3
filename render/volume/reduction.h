#pragma once

#include "render/volume/volume_reader.h"

namespace voxcast {

/// A sink for the planes of a box of `size`, in any order. It hands `sink` each block of `factors` voxels
/// made into one: the mean of its finite values or, for ids, the value at its middle.
PlaneSink reducingSink(ScalarType type, const Index3& size, const Index3& factors, bool ids, PlaneSink sink);

}  // namespace voxcast
