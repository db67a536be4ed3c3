#pragma once

#include <optional>

namespace voxcast {

/// How near a picture comes to what the GPU's texture units can do.
struct TextureUse {
    /// Filtered fetches of this volume's voxels, with every one in the cache.
    double mostPerSecond = 0;
    /// Of the picture. They are counted only for one plain layer with one ray a pixel, up to 4K.
    std::optional<double> fetches;
};

}  // namespace voxcast
