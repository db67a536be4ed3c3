#pragma once

#include "render/backend/diagnostics.h"

namespace voxcast {

std::vector<Check> cudaChecksFor(const BackendOptions& options);

}  // namespace voxcast
