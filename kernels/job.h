#pragma once

#include "kernels/texture.h"
#include "kernels/transfer_table.h"

// What one launch of the ray caster is given. Scene space is world space moved to the volumes' centre
// and scaled so that a step is 1: floats then serve nanometres and kilometres alike.
namespace voxcast::kernels {

inline constexpr int kMaxLayers = 8;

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
};

struct Camera {
    glm::vec3 position{};
    glm::vec3 forward{};
    /// From the picture's centre to its right and top edges: a unit ahead, or in the camera's own
    /// plane if it is orthographic.
    glm::vec3 right{};
    glm::vec3 up{};
    bool orthographic = false;
};

/// Counted from the picture's top left corner.
struct PixelRect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
};

/// Which of a pixel's rays to average. Sample 0 passes through the pixel's centre.
struct SampleRange {
    int first = 0;
    int count = 1;
};

/// An opaque surface that ends a pixel's ray.
struct BackdropPixel {
    /// In world units along the camera's axis; infinite where there is no surface.
    float depth = kInfinity;
    std::uint8_t color[4] = {};
};

struct Job {
    Layer layers[kMaxLayers];
    int layerCount = 0;
    Camera camera;
    bool lit = false;
    glm::vec3 towardsLight{};
    float minTransmittance = 0;
    float brightness = 1;
    glm::vec4 background{0, 0, 0, 1};
    float stepsPerWorldUnit = 1;

    glm::ivec2 imageSize{};
    PixelRect rect;
    SampleRange samples;
    /// Optional; one for each pixel of `rect`.
    const BackdropPixel* backdrop = nullptr;
    /// 3 for RGB or 4 for RGBA. The output is the rows of `rect`, packed, from the top.
    int channels = 3;
};

}  // namespace voxcast::kernels
