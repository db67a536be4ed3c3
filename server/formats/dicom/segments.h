#pragma once

#include "formats/dicom/display_text.h"
#include "formats/dicom/instance.h"

namespace voxcast::dicom {

/// Reads the kind and the segments of a DICOM SEG from its data set.
Segmentation describeSegmentation(const Item& root, const DisplayText& display);

}  // namespace voxcast::dicom
