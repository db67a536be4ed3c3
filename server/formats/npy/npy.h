#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format npyFormat();

}  // namespace voxcast
