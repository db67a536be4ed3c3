#pragma once

#include "formats/dicom/instance.h"

namespace voxcast::dicom {

Segmentation describeSegmentation(const Item& root);

}  // namespace voxcast::dicom
