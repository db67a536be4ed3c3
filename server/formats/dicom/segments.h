#pragma once

#include "formats/dicom/instance.h"

namespace voxcast::dicom {

/// Reads the kind and the segments of a DICOM SEG from its data set.
Segmentation describeSegmentation(const Item& root);

}  // namespace voxcast::dicom
