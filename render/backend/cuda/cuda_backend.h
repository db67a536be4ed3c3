#pragma once

#include "render/backend/backend.h"

namespace voxcast {

/// Throws with the reason where there is no usable GPU, or a forced target or encoder is not to be had.
std::unique_ptr<Backend> makeCudaBackend(const BackendOptions& options);

}  // namespace voxcast
