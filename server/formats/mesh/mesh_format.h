#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format meshFormat();

}  // namespace voxcast
