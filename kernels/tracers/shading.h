#pragma once

#include "kernels/data/job.h"

// Phong lighting, tone mapping and front-to-back compositing, which the tracers share.
namespace voxcast::kernels {

/// Turns a gradient into a normal that points against `direction` and is no longer than 1. Returns zero if
/// the gradient is not finite.
VOXCAST_HD glm::vec3 facing(glm::vec3 gradient, glm::vec3 direction) {
    const float lengthSquared = glm::dot(gradient, gradient);
    if (!(lengthSquared < kInfinity)) return glm::vec3(0);
    const float scale = inverseSqrt(greater(lengthSquared, 1));
    return gradient * (glm::dot(gradient, direction) > 0 ? -scale : scale);
}

/// The shares of the key light that matter sends to the eye, in its own colour and as a highlight.
struct Reflection {
    float diffuse;
    float highlight;
};

/// Applies Phong's model to both sides of a surface. The effect fades out for gradients shorter than 1,
/// because uniform matter has no surface and lighting its noise would only darken it. Such matter reflects
/// the share `fog` of the light.
VOXCAST_HD Reflection reflectPhong(glm::vec3 gradient, glm::vec3 direction, const Light& light,
                                   float fog = 1) {
    const float lengthSquared = glm::dot(gradient, gradient);
    if (!(lengthSquared > 1e-12F && lengthSquared < kInfinity)) return {fog, 0};
    const float inverseLength = inverseSqrt(lengthSquared);
    const float towardsEye = -glm::dot(gradient, direction) * inverseLength;
    const float towardsLight = glm::dot(gradient, light.towards) * inverseLength;
    const float diffuse = greater(0, towardsEye < 0 ? -towardsLight : towardsLight);

    float highlight = greater(0, 2 * towardsLight * towardsEye + glm::dot(light.towards, direction));
    VOXCAST_UNROLL
    for (int doubling = 0; doubling < 4; ++doubling) highlight *= highlight;

    const float strength = lesser(1, lengthSquared * inverseLength);
    return {lerp(fog, diffuse, strength), highlight * light.specular * strength};
}

VOXCAST_HD glm::vec3 shadePhong(glm::vec3 color, glm::vec3 gradient, glm::vec3 direction,
                                const Light& light) {
    const Reflection reflection = reflectPhong(gradient, direction, light);
    return color * (light.ambient + light.key * reflection.diffuse) + reflection.highlight;
}

inline constexpr float kGamma = 2.2F;

VOXCAST_HD glm::vec3 toLinear(glm::vec3 color) {
    return {std::pow(color.x, kGamma), std::pow(color.y, kGamma), std::pow(color.z, kGamma)};
}

/// Maps linear light to a display value. The curve is straight up to 0.5 and then bends towards 1, and gamma
/// is applied after it.
VOXCAST_HD float toneMap(float light) {
    const float compressed = light < 0.5F ? light : 1 - 0.5F * std::exp(1 - 2 * light);
    return std::pow(greater(0, compressed), 1 / kGamma);
}

/// Front-to-back compositing of premultiplied colour.
struct Composite {
    glm::vec3 color{0};
    float transmittance = 1;
    /// The distance along the ray to what it shows.
    float depth = kInfinity;

    VOXCAST_HD void add(glm::vec3 sampleColor, float opacity) {
        const float weight = transmittance * opacity;
        color += sampleColor * weight;
        transmittance -= weight;
    }
};

}  // namespace voxcast::kernels
