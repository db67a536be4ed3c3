#pragma once

#include "kernels/data/portable.h"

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
    /// The same texels, without a filter.
    unsigned long long nearestObject = 0;
    /// Optional, for the GPU: each texel's central differences as halves, filtered, with a border of one. One
    /// fetch there gives what six give here.
    unsigned long long gradients = 0;
    /// The GPU gives integers as fractions, which stand for base + fraction * fullScale.
    float fullScale = 1;
    float base = 0;
    glm::ivec3 size{};
    TexelType type = TexelType::UInt8;
    bool linear = true;
    /// In `texels`: how many unused texels follow each row, and how many unused rows each plane.
    std::uint8_t rowPadding = 0;
    std::uint8_t planePadding = 0;

    /// The size with the padding.
    [[nodiscard]] VOXCAST_HD glm::ivec3 storedSize() const {
        return {size.x + rowPadding, size.y + planePadding, size.z};
    }
};

inline constexpr std::size_t kGradientBytes = 8;

VOXCAST_HD glm::ivec3 gradientGridSize(glm::ivec3 texels) {
    return {texels.x + 2, texels.y + 2, texels.z + 2};
}

/// What lies past a texture's faces.
enum class Addressing : std::uint8_t { Clamp, Wrap, Mirror };

/// The texel that stands at `index`.
VOXCAST_HD int folded(int index, int size, Addressing addressing) {
    if (addressing == Addressing::Clamp) return clamped(index, 0, size - 1);
    const int period = addressing == Addressing::Wrap ? size : 2 * size;
    const int within = (index % period + period) % period;
    return within < size ? within : period - 1 - within;
}

/// The same for a texel coordinate.
VOXCAST_HD float foldedCoordinate(float coordinate, int size, Addressing addressing) {
    const auto side = static_cast<float>(size);
    if (addressing == Addressing::Clamp) return clamped(coordinate, 0.0F, side);
    const float period = addressing == Addressing::Wrap ? side : 2 * side;
    const float within = coordinate - std::floor(coordinate / period) * period;
    return clamped(within <= side ? within : period - within, 0.0F, side);
}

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
