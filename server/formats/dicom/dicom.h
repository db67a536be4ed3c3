#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format dicomFormat();

}  // namespace voxcast
