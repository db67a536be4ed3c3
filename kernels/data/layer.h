#pragma once

#include "kernels/data/texture.h"
#include "kernels/data/transfer_table.h"

namespace voxcast::kernels {

inline constexpr int kMaxGradientPoints = 8;

/// Where a layer may show: at the labels whose entry in `keeps` is not zero.
struct Mask {
    TextureRef texture;
    /// One for each stored value from `lowest` on. Null for no mask.
    const std::uint8_t* keeps = nullptr;
    float lowest = 0;
    float lastIndex = 0;
    bool keepsOutside = false;
    /// From the layer's texel coordinates to the mask's.
    glm::mat3 fromLayer{1};
    glm::vec3 offset{};
};

struct Layer {
    TextureRef texture;
    TransferTable transfer;
    /// A scene point p lies at texel coordinates sceneToTexel * p + texelOffset.
    glm::mat3 sceneToTexel{1};
    glm::vec3 texelOffset{};
    /// Takes central differences to a scene vector whose length is 1 where full lighting begins.
    glm::mat3 gradientToScene{1};
    /// For each cell, how many cells away the nearest visible one is. Null turns skipping off.
    const std::uint8_t* distances = nullptr;
    glm::ivec3 cells{};
    /// One less, as floats.
    glm::vec3 lastCell{};

    bool cubic = false;
    bool labels = false;
    /// Whether any texel is NaN.
    bool holed = false;
    /// On slices and projections: whether it covers the layers before it, or adds to them.
    bool covers = false;
    /// 1 where the greater stored value wins a projection or lies inside an isosurface, and else -1.
    float sense = 1;
    float isovalue = 0;

    /// The length of a gradient, ascending, and what it multiplies the opacity by.
    glm::vec2 gradientOpacity[kMaxGradientPoints] = {};
    int gradientPoints = 0;
    Mask mask;
};

}  // namespace voxcast::kernels
