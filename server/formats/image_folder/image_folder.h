#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format imageFolderFormat();

}  // namespace voxcast
