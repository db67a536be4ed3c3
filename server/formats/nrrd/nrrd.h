#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format nrrdFormat();

}  // namespace voxcast
