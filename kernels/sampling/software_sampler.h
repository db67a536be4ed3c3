#pragma once

#include "kernels/data/texture.h"

// Trilinear sampling without a texture unit.
namespace voxcast::kernels {

/// The two texels on either side of a coordinate, and the weight of the second.
struct AxisTaps {
    int first;
    int second;
    float weight;
};

template <Addressing Mode>
VOXCAST_HD AxisTaps axisTaps(float coordinate, int size) {
    if constexpr (Mode == Addressing::Clamp) {
        const float index = clamped(coordinate - 0.5F, 0.0F, static_cast<float>(size - 1));
        const int first = static_cast<int>(index);
        return {first, first + 1 < size ? first + 1 : first, index - static_cast<float>(first)};
    } else {
        const float below = std::floor(coordinate - 0.5F);
        const int first = static_cast<int>(below);
        return {folded(first, size, Mode), folded(first + 1, size, Mode), coordinate - 0.5F - below};
    }
}

/// Samples an array of texels trilinearly. `stored` is its size including any padding.
template <Addressing Mode, typename Texel>
VOXCAST_HD float sampleLinear(const Texel* texels, glm::ivec3 size, glm::ivec3 stored, glm::vec3 at) {
    const AxisTaps x = axisTaps<Mode>(at.x, size.x);
    const AxisTaps y = axisTaps<Mode>(at.y, size.y);
    const AxisTaps z = axisTaps<Mode>(at.z, size.z);
    const auto alongX = [&](int row, int plane) {
        const Texel* line = texels + linearIndex({0, row, plane}, stored);
        return lerp<float>(line[x.first], line[x.second], x.weight);
    };
    return lerp(lerp(alongX(y.first, z.first), alongX(y.second, z.first), y.weight),
                lerp(alongX(y.first, z.second), alongX(y.second, z.second), y.weight), z.weight);
}

template <Addressing Mode, typename Texel>
VOXCAST_HD float sampleLinear(const Texel* texels, glm::ivec3 size, glm::vec3 at) {
    return sampleLinear<Mode>(texels, size, size, at);
}

}  // namespace voxcast::kernels
