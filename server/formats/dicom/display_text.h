#pragma once

#include <string>

#include "formats/dicom/item.h"

namespace voxcast::dicom {

/// Makes free text from the data set `root` fit to show: in UTF-8, on one short line, and without the
/// patient's name or id.
std::string displayText(const Item& root, const std::string& stored);

}  // namespace voxcast::dicom
