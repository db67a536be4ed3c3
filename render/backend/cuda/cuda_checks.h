#pragma once

#include "render/backend/diagnostics.h"

namespace voxcast {

/// Returns the checks of `voxcast doctor` that need a GPU.
std::vector<Check> cudaChecksFor(const BackendOptions& options);

}  // namespace voxcast
