#pragma once

#include "kernels/data/texture.h"
#include "kernels/data/transfer_table.h"

namespace voxcast::kernels {

inline constexpr int kMaxGradientPoints = 8;

/// A mask lets a layer show only at the labels whose entry in `keeps` is not zero.
struct Mask {
    TextureRef texture;
    /// The table has an entry for each stored value from `lowest` on. It is null if the layer has no mask.
    const std::uint8_t* keeps = nullptr;
    float lowest = 0;
    float lastIndex = 0;
    bool keepsOutside = false;
    /// The layer's texel coordinates p become the mask's as fromLayer * p + offset.
    glm::mat3 fromLayer{1};
    glm::vec3 offset{};
};

/// One layer of a job: its texture, its place in scene space, and how its values are drawn.
struct Layer {
    TextureRef texture;
    TransferTable transfer;
    /// A scene point p lies at texel coordinates sceneToTexel * p + texelOffset.
    glm::mat3 sceneToTexel{1};
    glm::vec3 texelOffset{};
    /// Turns central differences into a gradient in scene space, scaled so that gradients of length 1 or more
    /// are fully lit.
    glm::mat3 gradientToScene{1};
    /// The distance map, which holds each cell's distance to the nearest visible cell. Null turns skipping
    /// off.
    const std::uint8_t* distances = nullptr;
    glm::ivec3 cells{};
    /// This is `cells - 1`, converted to floats in advance.
    glm::vec3 lastCell{};

    bool cubic = false;
    bool labels = false;
    /// Whether rays must look out for texels that are NaN or padding.
    bool holed = false;
    /// Whether the layer covers the earlier layers of a slice or a projection, rather than adding to them.
    bool covers = false;
    /// This is 1 if greater stored values win a projection or lie inside an isosurface, and -1 if lesser
    /// values do.
    float sense = 1;
    float isovalue = 0;

    /// The points of a curve, in ascending x. x is a gradient's length, and y is the factor on the opacity.
    glm::vec2 gradientOpacity[kMaxGradientPoints] = {};
    int gradientPoints = 0;
    Mask mask;
};

}  // namespace voxcast::kernels
