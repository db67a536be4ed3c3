#pragma once

#include <memory>

#include "formats/dicom/instance.h"

namespace voxcast::dicom {

/// Null if `content` is not DICOM. A damaged or unsupported file has a fault.
std::shared_ptr<const Instance> readInstance(Content& content);

}  // namespace voxcast::dicom
