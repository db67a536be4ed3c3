#pragma once

#include "render/cache/resident_texture.h"
#include "render/cache/resource_cache.h"

namespace voxcast {

/// Returns the factor on a texture's stored differences, which fits the largest of them into a half float.
float gradientScaleOf(const ResidentTexture& texture);

/// A texture's gradients, made by `builder` if the cache lacks them. They take two to eight times the voxels'
/// memory, so this gives null unless plenty is to spare.
std::shared_ptr<const Gradients> leaseGradients(const ResidentTexture& texture, Builder& builder,
                                                ResourceCache& cache);

}  // namespace voxcast
