#pragma once

#include "formats/tiff/stack_pages.h"

namespace voxcast {

/// Returns the reader of a stack, and completes `header` with the type and the meaning of the values.
std::unique_ptr<VolumeReader> makeStackReader(const Source& source, VolumeHeader header, ImageStack stack);

}  // namespace voxcast
