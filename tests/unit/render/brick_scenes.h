#pragma once

#include "render/image/encode/encode.h"
#include "scenes.h"
#include "stored_volume.h"

namespace voxcast::testing {

inline constexpr std::size_t kSmallBudget = 2 << 20;

/// A cube of 144 voxels a side, with a ball of 24 across in every 36. Its values are smooth at every level.
inline const Volume& ballsOfCube() {
    static const StoredVolume balls(*makeVolume({144, 144, 144}, ScalarType::UInt8, [](glm::dvec3 at) {
        return std::clamp(120 + 20 * (12 - glm::length(glm::mod(at, 36.0) - 18.0)), 0.0, 255.0) +
               (at.x < 4 ? std::fmod(at.y, 3) : 0);
    }));
    return *balls.volume;
}

inline View viewOfBalls(glm::dvec3 target = glm::dvec3(72), double height = 48) {
    View view = viewAlongZ(target, height, 48);
    view.settings.lighting = Lighting::Phong;
    view.settings.maxOpacity = 0.99;
    view.layers = {{layerOf(kWhite, {{100, 0}, {140, 0.5}})}};
    view.layers->front().look.window = {0, 255};
    view.layers->front().look.isovalue = 120;
    return view;
}

inline Image pictureOf(const Frame& frame) {
    return decodePng(frame.image);
}

}  // namespace voxcast::testing
