#pragma once

#include <vector>

#include "render/backend/backend_options.h"
#include "render/backend/check.h"

// The checks of `voxcast doctor`.
namespace voxcast {

/// Returns the checks that apply to `options`. Run them in this order, on one thread.
std::vector<Check> checksFor(const BackendOptions& options);

}  // namespace voxcast
