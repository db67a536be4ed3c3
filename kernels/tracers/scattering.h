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

/// Returns about how much of a lamp falls on a surface, whose normal has this cosine with the lamp's middle.
/// It is never quite zero.
VOXCAST_HD float shareFacing(const Lamp& lamp, float cosine) {
    const float squared = cosine * cosine + 0.005F + 0.2F * lamp.spread * lamp.spread;
    return (cosine + squared * inverseSqrt(squared)) / 2;
}

/// A quick likeness of what Scattering gives on average, for the denoiser. It need not be exact, since the
/// denoiser measures by how much the paths differ from it.
class Preview {
public:
    /// `normal` is as in Matter.
    VOXCAST_HD Preview(glm::vec3 color, glm::vec3 normal, glm::vec3 incoming, float specular)
        : linear_(color * color * (0.75F + 0.25F * color)), incoming_(incoming) {
        const float lengthSquared = glm::dot(normal, normal);
        const float inverseLength = inverseSqrt(lengthSquared + 1e-30F);
        normal_ = normal * inverseLength;
        surface_ = saturated(lengthSquared * inverseLength);
        gloss_ = glossOf(specular, glm::dot(normal_, incoming)) * surface_;
    }

    [[nodiscard]] VOXCAST_HD glm::vec3 albedo() const { return linear_ * (1 - gloss_) + gloss_; }

    /// Returns the lamp's light that is sent back along the ray, if nothing shades the matter.
    [[nodiscard]] VOXCAST_HD glm::vec3 litBy(const Lamp& lamp) const {
        const float cosine = glm::dot(normal_, lamp.towards);
        const float facing = shareFacing(lamp, cosine);
        float lobe = saturated(glm::dot(lamp.towards, incoming_) - 2 * cosine * glm::dot(normal_, incoming_));
        VOXCAST_IN_TURN
        for (int doubling = 0; doubling < 5; ++doubling) lobe *= lobe;
        // A wide lamp has a fainter highlight.
        lobe *= 18 * saturated(8 * facing) * reciprocal(1 + 4 * lamp.spread * lamp.spread);
        return lamp.strength *
               (linear_ * ((surface_ - gloss_) * facing + (1 - surface_) / 4) + gloss_ * lobe);
    }

private:
    glm::vec3 linear_;
    glm::vec3 incoming_;
    glm::vec3 normal_;
    float surface_;
    float gloss_;
};

/// Picks one of the job's lamps, by about how much each lights matter with this normal. Its strength is
/// divided by its chance, so that it stands for them all. `random` is from 0 to 1, and is left fit for
/// another use.
VOXCAST_HD Lamp pickLamp(const Job& job, glm::vec3 normal, float& random) {
    if (job.lampCount == 1) return job.lamps[0];
    const auto weightOf = [&](const Lamp& lamp) {
        const float share = normal == glm::vec3(0) ? 1 : shareFacing(lamp, glm::dot(normal, lamp.towards));
        return meanOf(lamp.strength) * share + 1e-20F;
    };
    float total = 0;
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < job.lampCount; ++i) total += weightOf(job.lamps[i]);
    float left = random * total;
    int picked = 0;
    VOXCAST_KEEP_LOOP
    for (; picked + 1 < job.lampCount && left >= weightOf(job.lamps[picked]); ++picked)
        left -= weightOf(job.lamps[picked]);
    const Lamp& lamp = job.lamps[picked];
    random = saturated(left / weightOf(lamp));
    return {lamp.towards, lamp.spread, lamp.strength * (total / weightOf(lamp))};
}

}  // namespace voxcast::kernels
