#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format tiffFormat();

}  // namespace voxcast
