#pragma once

#include "render/backend/backend.h"

namespace voxcast {

/// Makes the back end that renders on a GPU. Throws with the reason if there is no usable GPU, or if the
/// options demand a target or an encoder that is not available.
std::unique_ptr<Backend> makeCudaBackend(const BackendOptions& options);

}  // namespace voxcast
