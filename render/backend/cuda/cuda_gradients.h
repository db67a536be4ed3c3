#pragma once

#include "render/backend/backend.h"
#include "render/backend/cuda/handles.h"

namespace voxcast {

/// Stores a texture's central differences in a new texture. Returns once any stream may use the result.
std::unique_ptr<Gradients> buildCudaGradients(const kernels::TextureRef& texture, const CudaStream& stream);

}  // namespace voxcast
