#pragma once

#include "formats/reader/format.h"

namespace voxcast {

Format vtkFormat();
Format vtiFormat();

}  // namespace voxcast
