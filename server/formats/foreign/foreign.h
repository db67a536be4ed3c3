#pragma once

#include "formats/reader/format.h"

namespace voxcast {

/// Recognises the formats that voxcast does not read. They are not listed, and opening one names a converter.
Format foreignFormat();

}  // namespace voxcast
