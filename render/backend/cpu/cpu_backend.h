#pragma once

#include "render/backend/backend.h"

namespace voxcast {

std::unique_ptr<Backend> makeCpuBackend();

}  // namespace voxcast
