#pragma once

#include <functional>
#include <memory>
#include <string>

#include "render/backend.h"
#include "render/resource_cache.h"
#include "render/value_summary.h"
#include "render/volume.h"

namespace voxcast {

/// A region of a volume in the back end's memory.
struct ResidentTexture {
    std::string key;
    std::unique_ptr<const Texture> texture;
    /// From texel coordinates, in which texel i is centred at i + 0.5, to the volume's own world.
    glm::dmat4 texelToWorld{1.0};
    ValueMapping mapping;
    ValueSummary summary;
};

/// While one is held, the texture cannot be evicted.
using TextureLease = std::shared_ptr<const ResidentTexture>;

std::string textureKey(const Volume& volume, const Region& region);

/// Streams `region` into the back end, slab by slab, and puts it in `cache`. `progress` gets the
/// fraction done, and may throw to stop.
TextureLease loadTexture(const Volume& volume, const Region& region, Backend& backend, ResourceCache& cache,
                         const std::function<void(double)>& progress);

}  // namespace voxcast
