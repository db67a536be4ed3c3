#pragma once

#include "render/cache/resident_texture.h"
#include "render/cache/resource_cache.h"

namespace voxcast {

/// A texture's gradients, made on `lane` if the cache lacks them. They take four to eight times the voxels'
/// memory, so this gives null unless plenty is to spare.
std::shared_ptr<const Gradients> leaseGradients(const ResidentTexture& texture, Lane& lane,
                                                ResourceCache& cache);

}  // namespace voxcast
