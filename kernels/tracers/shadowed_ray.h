#pragma once

#include "kernels/tracers/occlusion.h"
#include "kernels/tracers/shading.h"

// Shadows for compositing. Tracing cones through the occlusion grid at every sample would cost too much, so a
// ray's samples are gathered into a few groups, and each group is lit once.
namespace voxcast::kernels {

/// What matter would send to the eye if nothing stood in the light's way.
struct LitSample {
    glm::vec3 color;
    glm::vec3 normal;
    Reflection reflection;

    VOXCAST_HD LitSample(const Job& job, const Matter& matter, glm::vec3 direction)
        : color(job.filmic ? toLinear(matter.color) : matter.color),
          normal(matter.normal),
          // The path tracer's fog scatters to all sides, and so sends less to the eye.
          reflection(reflectPhong(matter.normal, direction, job.light, job.filmic ? 0.35F : 1)) {}
};

/// Samples that are lit together, at their mean position. Every member but `weight` is a weighted sum.
struct LitGroup {
    float weight;
    float depth;
    glm::vec3 normal;
    glm::vec3 color;
    glm::vec3 diffuse;
    float highlight;

    VOXCAST_HD void add(float share, float atDepth, const LitSample& sample) {
        weight += share;
        depth += share * atDepth;
        normal += sample.normal * share;
        color += sample.color * share;
        diffuse += sample.color * (share * sample.reflection.diffuse);
        highlight += share * sample.reflection.highlight;
    }

    /// Returns the lit colour, premultiplied by its opacity.
    template <typename Sampler>
    [[nodiscard]] VOXCAST_HD glm::vec3 shade(const Job& job, const Ray& ray) const {
        if (!(weight > 1e-6F)) return glm::vec3(0);
        const Visibility seen = visibilityAt<Sampler>(job, ray.at(depth / weight), normal / weight);
        // The matter that blocks the ambient light is taken to have this colour too, and to reflect some
        // light onwards.
        const glm::vec3 returned = color * ((job.filmic ? 0.8F : 0.4F) * (1 - seen.ambient) / weight);
        const glm::vec3 ambient = seen.ambient / (1.0F - returned);
        const glm::vec3 lit =
            color * job.light.ambient * ambient + (diffuse * job.light.key + highlight) * seen.key;
        if (job.lampCount == 1) return lit;
        const Ray atMatter{ray.at(depth / weight), ray.direction};
        return lit +
               environmentLightAt<Sampler>(job, atMatter, color / weight, normal / weight, seen.ambient) *
                   weight / (1.0F - returned);
    }
};

/// Gathers a ray's samples into groups. A new group starts at each third of full opacity, and after a gap in
/// the matter. A sample that spans two thirds is split between them, which avoids banding. The cones are
/// traced only at the end, when all rays of a warp can do so together.
class ShadowedRay {
    static constexpr int kMostGaps = 3;

public:
    /// The caller owns this array. As a member that is indexed at run time, it would force the whole object
    /// out of registers.
    using Groups = LitGroup[3 + kMostGaps];

    VOXCAST_HD explicit ShadowedRay(Groups& closed) : closed_(closed) {}
    /// Adds a sample. `transmittance` holds the ray's transmittance before and after it.
    VOXCAST_HD void add(const Job& job, const Ray& ray, float depth, Span transmittance,
                        const Matter& matter) {
        // A wide gap closes the group, since a mean position across the gap would lie in empty space.
        const float gap = depth - lastDepth_ - 1.5F;
        if (gapsLeft_ > 0 && gap * open_.weight > 0.05F * job.occlusion.cellSide &&
            gap > 2 * job.occlusion.cellSide) {
            --gapsLeft_;
            closeGroup();
        }
        lastDepth_ = depth;
        const LitSample sample(job, matter, ray.direction);
        for (; thirdsLeft_ > 0 && nextThird() > transmittance.exit; --thirdsLeft_) {
            open_.add(transmittance.enter - nextThird(), depth, sample);
            transmittance.enter = nextThird();
            closeGroup();
        }
        open_.add(transmittance.enter - transmittance.exit, depth, sample);
    }

    /// Returns the lit colour, premultiplied by its opacity.
    template <typename Sampler>
    [[nodiscard]] VOXCAST_HD glm::vec3 shade(const Job& job, const Ray& ray) {
        closeGroup();
        glm::vec3 color(0);
        VOXCAST_KEEP_LOOP
        for (int i = 0; i < closedCount_; ++i) color += closed_[i].shade<Sampler>(job, ray);
        return color;
    }

private:
    [[nodiscard]] VOXCAST_HD float nextThird() const { return static_cast<float>(thirdsLeft_) / 3; }

    VOXCAST_HD void closeGroup() {
        closed_[closedCount_++] = open_;
        open_ = {};
    }

    LitGroup open_{};
    Groups& closed_;
    int closedCount_ = 0;
    int thirdsLeft_ = 2;
    int gapsLeft_ = kMostGaps;
    float lastDepth_ = 0;
};

}  // namespace voxcast::kernels
