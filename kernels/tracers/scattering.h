#pragma once

#include "kernels/tracers/shading.h"

// What happens to light where it collides with matter.
namespace voxcast::kernels {

/// Returns the direction whose angle to `axis` has this cosine. `turn` goes from 0 to 1 around the axis.
VOXCAST_HD glm::vec3 directionAbout(glm::vec3 axis, float cosine, float turn) {
    const glm::vec3 other = std::fabs(axis.x) < 0.7F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0);
    const glm::vec3 first = glm::normalize(glm::cross(axis, other));
    const float sine = std::sqrt(greater(0, 1 - cosine * cosine));
    const float angle = 6.2831853F * turn;
    return axis * cosine + (first * std::cos(angle) + glm::cross(axis, first) * std::sin(angle)) * sine;
}

/// Returns the share of light that a surface's coat reflects. This is Schlick's Fresnel term, weakened as on
/// a rough surface.
VOXCAST_HD float glossOf(float specular, float cosine) {
    const float grazing = 1 - std::fabs(cosine);
    return lesser(1, specular * (0.2F + grazing * grazing * grazing * grazing * grazing));
}

/// How matter scatters light: either as fog, evenly to all sides, or as a matt surface under a glossy coat.
/// Only the matter's colour absorbs light.
class Scattering {
public:
    VOXCAST_HD Scattering(const Matter& matter, glm::vec3 incoming, float specular, bool onSurface)
        : albedo_(toLinear(matter.color)) {
        if (!onSurface) return;
        normal_ = glm::normalize(matter.normal);
        mirrored_ = glm::reflect(incoming, normal_);
        gloss_ = glossOf(specular, glm::dot(incoming, normal_));
    }

    /// Returns the surface's normal, or zero for fog.
    [[nodiscard]] VOXCAST_HD glm::vec3 normal() const { return normal_; }

    /// Returns how much of a distant light is sent back along the ray. A white matt surface that faces the
    /// light gives 1.
    [[nodiscard]] VOXCAST_HD glm::vec3 reflect(glm::vec3 towardsLight) const {
        if (normal_ == glm::vec3(0)) return albedo_ / 4.0F;
        const float cosine = glm::dot(normal_, towardsLight);
        if (cosine <= 0) return glm::vec3(0);
        const float lobe = std::pow(greater(0, glm::dot(mirrored_, towardsLight)), kShininess);
        return albedo_ * ((1 - gloss_) * cosine) + gloss_ * lobe * (kShininess + 1) / 2;
    }

    /// Picks the path's next direction, and takes the absorbed light out of `throughput`.
    VOXCAST_HD glm::vec3 scatter(glm::vec2 random, glm::vec3& throughput) const {
        if (random.x < gloss_) {
            const glm::vec3 direction =
                directionAbout(mirrored_, std::pow(random.x / gloss_, 1 / (kShininess + 1)), random.y);
            return glm::dot(direction, normal_) < 0 ? glm::reflect(direction, normal_) : direction;
        }
        throughput *= albedo_;
        if (normal_ == glm::vec3(0)) return directionAbout({0, 0, 1}, 2 * random.x - 1, random.y);
        return directionAbout(normal_, std::sqrt((random.x - gloss_) / (1 - gloss_)), random.y);
    }

private:
    static constexpr float kShininess = 40;

    glm::vec3 albedo_;
    glm::vec3 normal_{0};
    glm::vec3 mirrored_{0};
    float gloss_ = 0;
};

/// A quick likeness of what Scattering gives on average, for the denoiser. It need not be exact, since the
/// denoiser measures by how much the paths differ from it.
struct Preview {
    glm::vec3 albedo;
    /// The key light that is sent back along the ray, if nothing shades the matter.
    glm::vec3 unshadowed;

    VOXCAST_HD Preview(glm::vec3 givenAlbedo, glm::vec3 givenLight)
        : albedo(givenAlbedo), unshadowed(givenLight) {}

    /// `normal` is as in Matter.
    VOXCAST_HD Preview(glm::vec3 color, glm::vec3 normal, glm::vec3 incoming, const Light& light) {
        const float lengthSquared = glm::dot(normal, normal);
        const float inverseLength = inverseSqrt(lengthSquared + 1e-30F);
        const float surface = saturated(lengthSquared * inverseLength);
        const float away = glm::dot(normal, incoming) * inverseLength;
        const float cosine = glm::dot(normal, light.towards) * inverseLength;
        const float gloss = glossOf(light.specular, away) * surface;

        // The light's disc softens both the highlight and the edge of the lit side.
        const float blur = light.spread * light.spread;
        const float squared = cosine * cosine + 0.005F + 0.2F * blur;
        const float facingLight = (cosine + squared * inverseSqrt(squared)) / 2;
        float lobe = saturated(glm::dot(light.towards, incoming) - 2 * cosine * away);
        VOXCAST_IN_TURN
        for (int doubling = 0; doubling < 5; ++doubling) lobe *= lobe;
        lobe *= 18 * saturated(8 * facingLight) * reciprocal(1 + 4 * blur);

        const glm::vec3 linear = color * color * (0.75F + 0.25F * color);
        albedo = linear * (1 - gloss) + gloss;
        unshadowed =
            light.key * (linear * ((surface - gloss) * facingLight + (1 - surface) / 4) + gloss * lobe);
    }
};

}  // namespace voxcast::kernels
