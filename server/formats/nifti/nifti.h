#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format niftiFormat();

}  // namespace voxcast
