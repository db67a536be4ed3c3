#pragma once

#include "formats/dicom/instance.h"

namespace voxcast::dicom {

/// Replaces the frame of a Siemens mosaic by its tiles.
void unpackMosaic(const Item& root, Instance& instance);

}  // namespace voxcast::dicom
