#pragma once

#include "kernels/tracers/isosurface.h"
#include "kernels/tracers/march.h"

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

/// Finds a ray's collision with translucent matter. It is the Sink of the same March as compositing's, so
/// that the two agree on how opaque matter is.
template <typename Sampler, Features kFeatures>
class FlightThroughMatter {
public:
    /// A bounced ray starts this many voxels above the surface. A scan's surfaces are blurred over a few
    /// voxels, and would otherwise shade themselves.
    static constexpr float kLift = 2;

    /// Follows the ray until it has crossed the optical depth `range`.
    static VOXCAST_OUTLINED_ON_CPU Collision fly(const Job& job, const RaySample& sample, float range,
                                                 bool wantsMatter) {
        FlightThroughMatter sink(range, sample.phase, wantsMatter);
        March<Sampler, kFeatures, Normals::Last>::into(sink, job, sample);
        return sink.hit_;
    }

    template <int N>
    VOXCAST_HD bool add(const Run<N>& run, float origin, const MatterRun<N>& matter) {
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k) {
            if (hit_.happened) continue;
            const float opticalDepth = matter.opticalDepth[k];
            if (hit_.crossed + opticalDepth <= range_) {
                hit_.crossed += opticalDepth;
                continue;
            }
            hit_.happened = true;
            hit_.depth =
                origin + run.t[k] + run.length[k] * ((range_ - hit_.crossed) / opticalDepth - phase_);
            // A wall comes with its normal.
            if constexpr (N == 1) {
                hit_.matter = {matter.color[0], opticalDepth, matter.gradient[0]};
            } else {
                sample_ = k;
            }
        }
        return !hit_.happened;
    }

    [[nodiscard]] VOXCAST_HD int stoppedAt() const { return wantsMatter_ ? sample_ : -1; }
    VOXCAST_HD void take(const Matter& matter) { hit_.matter = matter; }

private:
    VOXCAST_HD FlightThroughMatter(float range, float phase, bool wantsMatter)
        : range_(range), phase_(phase), wantsMatter_(wantsMatter) {}

    float range_;
    float phase_;
    bool wantsMatter_;
    Collision hit_;
    /// The sample of the last run at which the ray collided, if it did so in a run.
    int sample_ = -1;
};

/// Finds a ray's collision with the nearest isosurface.
template <typename Sampler, bool Extras>
struct FlightToIsosurface {
    /// A bounced ray starts this many voxels above the surface, since a normal from central differences is
    /// not quite that of the interpolated surface.
    static constexpr float kLift = 0.5F;

    static VOXCAST_OUTLINED_ON_CPU Collision fly(const Job& job, const RaySample& sample, float /*range*/,
                                                 bool wantsMatter) {
        const SurfaceHit hit = nearestHit<Sampler, Extras>(job, sample, wantsMatter);
        return {hit.depth < kInfinity, 0, hit.depth, hit.matter};
    }
};

/// The tracer that follows one path of light backwards, and samples the key light at every collision.
template <typename Flight>
struct PathTracing {
    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        // A shadow ray stops at this optical depth, past which too little light remains to matter.
        constexpr float kDark = 7;
        Sequence& random = *raySample.random;
        RaySample path = raySample;
        Ray& ray = path.ray;
        glm::vec3 throughput(1);
        glm::vec3 light(0);
        for (int bounce = 0;; ++bounce) {
            const glm::vec2 flight = random.next();
            path.phase = flight.y;
            const Collision hit = Flight::fly(job, path, -std::log(1 - flight.x), true);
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
                    Flight::fly(job, {toLight, sectionOf(job, toLight), flight.y, nullptr}, kDark, false);
                if (!shadow.happened) light += direct * std::exp(-shadow.crossed);
            }

            ray.direction = scattering.scatter(random.next(), throughput);
            path.section = sectionOf(job, ray);
            path.visible = wholeRay();
            // Russian roulette ends paths at random once most of their light is gone.
            const float survival = lesser(1, 2 * largestOf(throughput));
            if (choice.y >= survival) break;
            throughput /= survival;
        }
        return {light, 0};
    }
};

}  // namespace voxcast::kernels
