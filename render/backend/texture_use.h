#pragma once

#include <optional>

namespace voxcast {

/// Figures that show how near a frame comes to the peak rate of the GPU's texture units.
struct TextureUse {
    /// The peak rate of filtered fetches from this volume, measured with every texel in the cache.
    double mostPerSecond = 0;
    /// The number of fetches that the frame makes. They are counted only for a plain job with one ray a
    /// pixel, at sizes up to 4K.
    std::optional<double> fetches;
};

}  // namespace voxcast
