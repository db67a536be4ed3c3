#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "render/volume/volume_reader.h"

// How a file's values are kept in a texture.
namespace voxcast {

/// Converts between what a texture stores and physical values.
struct ValueMapping {
    double slope = 1;
    double intercept = 0;

    [[nodiscard]] double physical(double stored) const { return slope * stored + intercept; }
    [[nodiscard]] double stored(double physical) const { return (physical - intercept) / slope; }
};

/// Texture units filter 8- and 16-bit integers and floats. Signed integers are shifted to unsigned,
/// because the GPU reads their two lowest values as the same.
template <typename Stored>
using TexelFor = std::conditional_t<sizeof(Stored) == 1, std::uint8_t,
                                    std::conditional_t<sizeof(Stored) == 2, std::uint16_t, float>>;

template <typename Stored>
constexpr int texelShift() {
    if constexpr (sizeof(Stored) <= 2) return -std::numeric_limits<Stored>::min();
    return 0;
}

template <typename Stored>
TexelFor<Stored> toTexel(Stored value) {
    if constexpr (std::is_floating_point_v<Stored>) {
        // The difference of any two texels must be finite.
        constexpr Stored kLargest = std::numeric_limits<float>::max() / 4;
        return std::isfinite(value) ? static_cast<float>(std::clamp(value, -kLargest, kLargest))
                                    : std::numeric_limits<float>::quiet_NaN();
    } else {
        return static_cast<TexelFor<Stored>>(value + texelShift<Stored>());
    }
}

/// Whether the texture keeps the texel 0 for padding. All other values then lie one higher. A texture of
/// floats holds NaN for padding instead.
inline bool keepsZeroForPadding(const VolumeHeader& header) {
    return header.padding && byteSize(header.type) <= 2;
}

/// The texel for a value of a volume that has padding.
template <typename Stored>
TexelFor<Stored> toTexel(Stored value, const Padding& padding) {
    using Texel = TexelFor<Stored>;
    if constexpr (std::is_floating_point_v<Texel>) {
        return padding.holds(value) ? std::numeric_limits<Texel>::quiet_NaN() : toTexel(value);
    } else {
        return padding.holds(value) ? 0
                                    : std::min<int>(toTexel(value) + 1, std::numeric_limits<Texel>::max());
    }
}

inline int texelShiftOf(const VolumeHeader& header) {
    return visitScalarType(header.type, []<typename Stored>(Stored) { return texelShift<Stored>(); }) +
           (keepsZeroForPadding(header) ? 1 : 0);
}

inline ValueMapping texelMappingOf(const VolumeHeader& header) {
    return {header.slope, header.intercept - header.slope * texelShiftOf(header)};
}

}  // namespace voxcast
