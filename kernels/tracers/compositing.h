#pragma once

#include "kernels/tracers/isosurface.h"
#include "kernels/tracers/march.h"
#include "kernels/tracers/shadowed_ray.h"

// The tracers that blend translucent matter from front to back, without path tracing. Each is the Sink of its
// own March.
namespace voxcast::kernels {

/// The tracer for unlit matter and for Phong's lighting.
template <typename Sampler, Features kFeatures, bool Lit>
class Compositing {
public:
    static VOXCAST_HD Composite trace(const Job& job, const RaySample& sample) {
        Compositing sink(job, sample.ray.direction);
        March<Sampler, kFeatures, Lit ? Normals::Each : Normals::None>::into(sink, job, sample);
        return sink.seen_;
    }

    template <int N>
    VOXCAST_HD bool add(const Run<N>& /*run*/, float /*origin*/, const MatterRun<N>& matter) {
        float passed[N];
        [[maybe_unused]] Vectors<N> lit;
        [[maybe_unused]] const Light light = job_.light;
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k) {
            passed[k] = transmittanceOf(matter.opticalDepth[k]);
            if constexpr (Lit) lit.set(k, shadePhong(matter.color[k], matter.gradient[k], direction_, light));
        }
        const float least = job_.minTransmittance;
        Composite seen = seen_;
        VOXCAST_IN_TURN
        for (int k = 0; k < N; ++k) {
            const float before = seen.transmittance;
            seen.transmittance *= passed[k];
            seen.color += (Lit ? lit[k] : matter.color[k]) * (before - seen.transmittance);
            if (seen.transmittance <= least) break;
        }
        seen_ = seen;
        return seen.transmittance > least;
    }

    [[nodiscard]] VOXCAST_HD float transmittance() const { return seen_.transmittance; }

private:
    VOXCAST_HD Compositing(const Job& job, glm::vec3 direction) : job_(job), direction_(direction) {}

    const Job& job_;
    glm::vec3 direction_;
    Composite seen_;
};

/// The tracer for shadows from the occlusion grid.
template <typename Sampler, Features kFeatures>
class Shadowing {
public:
    static VOXCAST_HD Composite trace(const Job& job, const RaySample& sample) {
        ShadowedRay::Groups groups;
        Shadowing sink(job, sample.ray, groups);
        March<Sampler, kFeatures, Normals::Each>::into(sink, job, sample);
        return {sink.shadowed_.template shade<Sampler>(job, sample.ray), sink.transmittance_};
    }

    template <int N>
    VOXCAST_HD bool add(const Run<N>& run, float origin, const MatterRun<N>& matter) {
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k) {
            if (matter.opticalDepth[k] == 0 || transmittance_ <= job_.minTransmittance) continue;
            const float before = transmittance_;
            transmittance_ -= before * opacityOf(matter.opticalDepth[k]);
            shadowed_.add(job_, ray_, origin + run.t[k], {before, transmittance_},
                          matter.at(k, ray_.direction));
        }
        return transmittance_ > job_.minTransmittance;
    }

    [[nodiscard]] VOXCAST_HD float transmittance() const { return transmittance_; }

private:
    VOXCAST_HD Shadowing(const Job& job, const Ray& ray, ShadowedRay::Groups& groups)
        : job_(job), ray_(ray), shadowed_(groups) {}

    const Job& job_;
    const Ray& ray_;
    ShadowedRay shadowed_;
    float transmittance_ = 1;
};

/// The tracer for picks. A ray's depth is where its transmittance falls to a half. If it never does, the
/// depth is that of the sample which absorbs the most.
template <typename Sampler>
class Sounding {
public:
    static VOXCAST_HD Composite trace(const Job& job, const RaySample& sample) {
        Sounding sink(greater(0.5F, job.minTransmittance));
        March<Sampler, kAllFeatures, Normals::None>::into(sink, job, sample);
        return sink.seen_;
    }

    template <int N>
    VOXCAST_HD bool add(const Run<N>& run, float origin, const MatterRun<N>& matter) {
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k) {
            if (seen_.transmittance <= least_) continue;
            const float absorbed = seen_.transmittance * opacityOf(matter.opticalDepth[k]);
            seen_.transmittance -= absorbed;
            if (seen_.transmittance > 0.5F && absorbed <= heaviest_) continue;
            heaviest_ = absorbed;
            seen_.depth = origin + run.t[k];
        }
        return seen_.transmittance > least_;
    }

private:
    VOXCAST_HD explicit Sounding(float least) : least_(least) {}

    float least_;
    float heaviest_ = 0;
    Composite seen_;
};

/// The tracer for isosurfaces. It shows the nearest surface, which is opaque.
template <typename Sampler, bool Extras>
struct Isosurfaces {
    static VOXCAST_HD Composite trace(const Job& job, const RaySample& sample) {
        const glm::vec3 direction = sample.ray.direction;
        const SurfaceHit hit = nearestHit<Sampler, Extras>(job, sample, true);
        if (hit.depth == kInfinity) return {};
        const Matter& matter = hit.matter;
        if (!job.occlusion.depths) {
            return {job.lit ? shadePhong(matter.color, matter.normal, direction, job.light) : matter.color, 0,
                    hit.depth};
        }
        LitGroup group{};
        group.add(1, hit.depth, LitSample(job, matter, direction));
        return {group.shade<Sampler>(job, sample.ray), 0, hit.depth};
    }
};

}  // namespace voxcast::kernels
