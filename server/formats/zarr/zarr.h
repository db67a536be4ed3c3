#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format zarrFormat();

}  // namespace voxcast
