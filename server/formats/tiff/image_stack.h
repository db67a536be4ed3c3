#pragma once

#include "formats/tiff/calibration.h"
#include "formats/tiff/stack_pages.h"

namespace voxcast {

/// Makes a volume of `stack`, completing `header` with its sizes, values, times and levels.
OpenedVolume openImageStack(const Source& source, VolumeHeader header, const Calibration& calibration,
                            ImageStack stack);

}  // namespace voxcast
