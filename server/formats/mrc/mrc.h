#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format mrcFormat();

}  // namespace voxcast
