#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format metaImageFormat();

}  // namespace voxcast
