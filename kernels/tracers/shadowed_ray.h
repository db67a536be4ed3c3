#pragma once

#include "kernels/tracers/occlusion.h"

// A ray can afford only a few cones, so its matter is lit in groups.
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

/// Matter that is lit as one, at its mean position. All but the weight are sums by weight.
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

    /// Premultiplied.
    [[nodiscard]] VOXCAST_HD glm::vec3 shade(const Job& job, const Ray& ray) const {
        if (!(weight > 1e-6F)) return glm::vec3(0);
        const Visibility seen = visibilityAt(job, ray.at(depth / weight), normal / weight);
        // What hides the surround has this colour too, and passes some light on.
        const glm::vec3 returned = color * ((job.filmic ? 0.8F : 0.4F) * (1 - seen.ambient) / weight);
        const glm::vec3 ambient = seen.ambient / (1.0F - returned);
        return color * job.light.ambient * ambient + (diffuse * job.light.key + highlight) * seen.key;
    }
};

/// Starts a new group at each third of the ray's opacity, and after a gap. A sample is shared between
/// two thirds, so no bands show. The cones wait for the end, where a warp's rays follow them together.
class ShadowedRay {
    static constexpr int kMostGaps = 3;

public:
    /// Kept apart, since an array that is indexed at run time would take the whole object out of registers.
    using Groups = LitGroup[3 + kMostGaps];

    VOXCAST_HD explicit ShadowedRay(Groups& closed) : closed_(closed) {}
    /// `transmittance` is the ray's as it enters and exits the sample.
    VOXCAST_HD void add(const Job& job, const Ray& ray, float depth, Span transmittance,
                        const Matter& matter) {
        // A mean across a gap would lie in neither part.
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

    /// Premultiplied.
    [[nodiscard]] VOXCAST_HD glm::vec3 shade(const Job& job, const Ray& ray) {
        closeGroup();
        glm::vec3 color(0);
        for (int i = 0; i < closedCount_; ++i) color += closed_[i].shade(job, ray);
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
