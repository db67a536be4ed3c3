#pragma once

#include "kernels/job.h"

namespace voxcast {

/// How far every ray through `tile` can go and meet no matter; infinity if none ever does. One march through
/// the distance maps thus saves each of those rays its first leaps. `tile` is counted from the corner of the
/// job's rectangle.
float clearDepth(const kernels::Job& job, kernels::PixelRect tile);

}  // namespace voxcast
