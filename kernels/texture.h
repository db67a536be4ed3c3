#pragma once

#include "kernels/portable.h"

namespace voxcast::kernels {

enum class TexelType : std::uint8_t { UInt8, UInt16, Float32 };

VOXCAST_HD std::size_t texelBytes(TexelType type) {
    return type == TexelType::UInt8 ? 1 : (type == TexelType::UInt16 ? 2 : 4);
}

/// A borrowed 3D texture. Texel i is centred at i + 0.5, and samplers return values as stored.
struct TextureRef {
    /// For the software sampler.
    const void* texels = nullptr;
    /// For the GPU: a cudaTextureObject_t, which fixes the filter.
    unsigned long long object = 0;
    /// The GPU gives integers as fractions, which stand for base + fraction * fullScale.
    float fullScale = 1;
    float base = 0;
    glm::ivec3 size{};
    TexelType type = TexelType::UInt8;
    bool linear = true;
};

/// Stored values from `low` to `high`. The default holds none.
struct ValueRange {
    float low = kInfinity;
    float high = -kInfinity;

    /// Passes over NaN.
    VOXCAST_HD void include(float value) {
        low = lesser(low, value);
        high = greater(high, value);
    }

    VOXCAST_HD void include(ValueRange other) {
        low = lesser(low, other.low);
        high = greater(high, other.high);
    }
};

}  // namespace voxcast::kernels
