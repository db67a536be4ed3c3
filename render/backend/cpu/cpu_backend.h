#pragma once

#include "render/backend/backend.h"

namespace voxcast {

/// Makes the back end that renders on the processor's cores.
std::unique_ptr<Backend> makeCpuBackend();

}  // namespace voxcast
