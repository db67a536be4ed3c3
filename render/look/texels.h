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

inline int texelShiftOf(ScalarType type) {
    return visitScalarType(type, []<typename Stored>(Stored) { return texelShift<Stored>(); });
}

inline ValueMapping texelMappingOf(const VolumeHeader& header) {
    return {header.slope, header.intercept - header.slope * texelShiftOf(header.type)};
}

}  // namespace voxcast
