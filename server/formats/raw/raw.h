#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format rawFormat();

}  // namespace voxcast
