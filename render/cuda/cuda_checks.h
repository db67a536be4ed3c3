#pragma once

#include "render/diagnostics.h"

namespace voxcast {

std::vector<Check> cudaChecksFor(const BackendOptions& options);

}  // namespace voxcast
