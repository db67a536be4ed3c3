#pragma once

#include "render/backend/backend.h"

namespace voxcast {

/// Starts a texture in the memory of a GPU.
std::unique_ptr<TextureBuilder> startCudaTexture(int device, glm::ivec3 size, kernels::TexelType type);

}  // namespace voxcast
