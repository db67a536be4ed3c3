#pragma once

#include "kernels/job.h"

namespace voxcast::kernels {

/// The directions that Phong lighting needs, which are constant along a ray.
struct Illumination {
    glm::vec3 towardsEye;
    glm::vec3 towardsLight;
};

template <typename Sampler>
VOXCAST_HD glm::vec3 gradientAt(const Layer& layer, glm::vec3 at) {
    const auto difference = [&](glm::vec3 offset) {
        return Sampler::sample(layer.texture, at + offset) - Sampler::sample(layer.texture, at - offset);
    };
    return layer.gradientToScene *
           glm::vec3(difference({1, 0, 0}), difference({0, 1, 0}), difference({0, 0, 1}));
}

/// Two-sided Phong lighting. It fades out with gradients shorter than 1: uniform matter has no
/// surface, and lighting its noise would only darken it.
VOXCAST_HD glm::vec3 shadePhong(glm::vec3 color, glm::vec3 gradient, const Illumination& light) {
    constexpr float kAmbient = 0.25F;
    constexpr float kDiffuse = 0.75F;
    constexpr float kSpecular = 0.2F;

    const float lengthSquared = glm::dot(gradient, gradient);
    if (!(lengthSquared > 1e-12F && lengthSquared < kInfinity)) return color;
    const float inverseLength = inverseSqrt(lengthSquared);
    const float towardsEye = glm::dot(gradient, light.towardsEye) * inverseLength;
    const float towardsLight = glm::dot(gradient, light.towardsLight) * inverseLength;
    const float diffuse = greater(0, towardsEye < 0 ? -towardsLight : towardsLight);

    float highlight =
        greater(0, 2 * towardsLight * towardsEye - glm::dot(light.towardsLight, light.towardsEye));
    VOXCAST_UNROLL
    for (int doubling = 0; doubling < 4; ++doubling) highlight *= highlight;

    const glm::vec3 lit = color * (kAmbient + kDiffuse * diffuse) + kSpecular * highlight;
    return color + (lit - color) * lesser(1, lengthSquared * inverseLength);
}

}  // namespace voxcast::kernels
