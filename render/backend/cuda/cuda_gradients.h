#pragma once

#include "render/backend/backend.h"
#include "render/backend/cuda/handles.h"

namespace voxcast {

/// Returns once any stream may use them.
std::unique_ptr<Gradients> buildCudaGradients(const kernels::TextureRef& texture, const CudaStream& stream);

}  // namespace voxcast
