#pragma once

#include <vector>

#include "render/backend/backend_options.h"
#include "render/backend/check.h"

namespace voxcast {

/// Returns the checks of `voxcast doctor` that need a GPU.
std::vector<Check> cudaChecksFor(const BackendOptions& options);

}  // namespace voxcast
