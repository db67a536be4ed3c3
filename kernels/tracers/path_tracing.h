#pragma once

#include "kernels/tracers/isosurface.h"

// The path tracer, which draws cinematic lighting.
namespace voxcast::kernels {

/// Returns the direction whose angle to `axis` has this cosine. `turn` goes from 0 to 1 around the axis.
VOXCAST_HD glm::vec3 directionAbout(glm::vec3 axis, float cosine, float turn) {
    const glm::vec3 other = std::fabs(axis.x) < 0.7F ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0);
    const glm::vec3 first = glm::normalize(glm::cross(axis, other));
    const float sine = std::sqrt(greater(0, 1 - cosine * cosine));
    const float angle = 6.2831853F * turn;
    return axis * cosine + (first * std::cos(angle) + glm::cross(axis, first) * std::sin(angle)) * sine;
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
        // This is Schlick's Fresnel term, weakened as on a rough surface.
        const float grazing = 1 - std::fabs(glm::dot(incoming, normal_));
        gloss_ = lesser(1, specular * (0.2F + grazing * grazing * grazing * grazing * grazing));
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

/// Where a ray collides with matter, if it does.
struct Collision {
    bool happened = false;
    /// The optical depth that the ray crossed before the step in which it collided, or in all if it did not.
    float crossed = 0;
    float depth = 0;
    Matter matter;
};

/// Finds a ray's collision with translucent matter. It takes the same steps as compositing, so that the two
/// agree on how opaque matter is.
template <typename Sampler, bool ManyLayers>
struct FlightThroughMatter {
    /// A bounced ray starts this many voxels above the surface. A scan's surfaces are blurred over a few
    /// voxels, and would otherwise shade themselves.
    static constexpr float kLift = 2;

    /// Follows the ray until it has crossed the optical depth `range`.
    static VOXCAST_HD Collision fly(const Job& job, const Ray& ray, const Section& section, float range,
                                    float phase, bool wantsMatter) {
        const Traversal<ManyLayers> way(job.layers, job.layerCount, ray, section.span, phase);
        Face face(job, section, way);
        Collision hit;
        float sample = 0;
        float sampleLength = 1;
        ValueReader<Sampler, ManyLayers> values(way);
        way.march([&](float t, float length) {
            const float extinction = matterAt(values, t, length, Mixture<Sampler>(job, false, {})).extinction;
            if (extinction == 0) return true;
            face.pass(t);
            if (hit.crossed + extinction * length <= range) {
                hit.crossed += extinction * length;
                return true;
            }
            sample = t;
            sampleLength = length;
            hit.happened = true;
            hit.depth = way.alongRay(t) - phase * length + (range - hit.crossed) / extinction;
            return false;
        });
        if (hit.happened && wantsMatter) {
            hit.matter = matterAt(values, sample, sampleLength, Mixture<Sampler>(job, true, ray.direction));
            hit.matter.normal = face.normalFor(sample, hit.matter.normal, ray.direction);
        }
        return hit;
    }
};

/// Finds a ray's collision with the nearest isosurface.
template <typename Sampler>
struct FlightToIsosurface {
    /// A bounced ray starts this many voxels above the surface, since a normal from central differences is
    /// not quite that of the interpolated surface.
    static constexpr float kLift = 0.5F;

    static VOXCAST_HD Collision fly(const Job& job, const Ray& ray, const Section& section, float /*range*/,
                                    float phase, bool wantsMatter) {
        const SurfaceHit hit = nearestHit<Sampler>(job, ray, section, phase);
        if (!hit.layer) return {};
        return {true, 0, hit.depth, wantsMatter ? matterOf<Sampler>(hit, ray.direction) : Matter{}};
    }
};

/// The tracer that follows one path of light backwards, and samples the key light at every collision.
template <typename Flight>
struct PathTracing {
    static constexpr bool kPlain = false;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        // A shadow ray stops at this optical depth, past which too little light remains to matter.
        constexpr float kDark = 7;
        Sequence& random = *raySample.random;
        Ray ray = raySample.ray;
        Section section = raySample.section;
        glm::vec3 throughput(1);
        glm::vec3 light(0);
        for (int bounce = 0;; ++bounce) {
            const glm::vec2 flight = random.next();
            const Collision hit = Flight::fly(job, ray, section, -std::log(1 - flight.x), flight.y, true);
            if (!hit.happened) {
                if (bounce == 0) return {};
                light += throughput * job.light.ambient;
                break;
            }
            if (bounce == job.light.bounces) break;

            const glm::vec2 choice = random.next();
            const Scattering scattering(hit.matter, ray.direction, job.light.specular,
                                        choice.x < glm::length(hit.matter.normal));
            ray.origin = ray.at(hit.depth) + scattering.normal() * (Flight::kLift * job.voxelSide);

            const glm::vec2 onDisc = random.next();
            const float cosine = inverseSqrt(1 + job.light.spread * job.light.spread * onDisc.x);
            const Ray toLight{ray.origin, directionAbout(job.light.towards, cosine, onDisc.y)};
            const glm::vec3 direct = throughput * job.light.key * scattering.reflect(toLight.direction);
            if (direct != glm::vec3(0)) {
                const Collision shadow =
                    Flight::fly(job, toLight, sectionOf(job, toLight), kDark, flight.y, false);
                if (!shadow.happened) light += direct * std::exp(-shadow.crossed);
            }

            ray.direction = scattering.scatter(random.next(), throughput);
            section = sectionOf(job, ray);
            // Russian roulette ends paths at random once most of their light is gone.
            const float survival = lesser(1, 2 * greater(throughput.x, greater(throughput.y, throughput.z)));
            if (choice.y >= survival) break;
            throughput /= survival;
        }
        return {light, 0};
    }
};

}  // namespace voxcast::kernels
