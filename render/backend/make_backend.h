#pragma once

#include <memory>

#include "render/backend/backend.h"
#include "render/backend/backend_options.h"

namespace voxcast {

/// Returns the back end that `options` ask for. It logs the cause of each fall-back, and throws if a choice
/// that was forced cannot be had.
std::unique_ptr<Backend> makeBackend(const BackendOptions& options);

}  // namespace voxcast
