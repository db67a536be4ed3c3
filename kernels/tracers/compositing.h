#pragma once

#include "kernels/tracers/sample_groups.h"
#include "kernels/tracers/shadowed_ray.h"

// The tracers for compositing and for isosurfaces, without path tracing.
namespace voxcast::kernels {

/// The tracer for plain jobs (see isPlain()). They are the common case, so this loop is tuned.
template <typename Sampler, bool Lit>
struct PlainCompositing {
    static constexpr bool kPlain = true;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        const Layer& layer = job.layers[0];
        const Traversal<false> way(&layer, 1, raySample.ray, {0, kInfinity}, raySample.phase,
                                   raySample.visible);
        Composite result;
        const auto opaque = [&] { return result.transmittance <= job.minTransmittance; };
        const auto gradient = [&](float t) { return valueGradient<Sampler>(layer, way.texelAt(0, t)); };
        const auto add = [&](glm::vec3 color, float opacity, [[maybe_unused]] const auto& normal) {
            if constexpr (Lit) color = shadePhong(color, normal(), raySample.ray.direction, job.light);
            result.add(color, opacity);
        };
        // Returns whether there was any matter.
        const auto addSegment = [&](float start, const auto& normalAt) {
            const float length = lesser(1, way.length() - start);
            const float t = way.sampleOf(start, length);
            const int entry = entryFor(layer.transfer, Sampler::sample(layer.texture, way.texelAt(0, t)));
            const glm::vec4 sample = colorAndOpacity(layer.transfer, entry);
            if (sample.w == 0) return false;
            const float opacity = 1 - std::exp(-loadConstant(layer.transfer.extinctions + entry) * length);
            add(glm::vec3(sample), opacity, [&] { return normalAt(t); });
            return true;
        };

        const float end = std::floor(way.length());
        float first = way.skipEmpty(way.start(), end);
        // Matter at the volume's face is lit differently. Adding it first keeps that out of the main loop.
        if (Lit && first == 0) {
            const Section uncut;
            Face face(job, uncut, way);
            const auto onFace = [&](float t) {
                face.pass(t);
                return face.normalFor(t, gradient(t), raySample.ray.direction);
            };
            for (; face.goesOn() && first < way.length() && addSegment(first, onFace); ++first) {
                if (opaque()) return result;
            }
            if (first > end) return result;
            first = way.skipEmpty(first, end);
        }
        SampleGroups<Sampler, Lit> groups(job, way.ray(0), raySample.ray.direction);
        while (first < end) {
            const float next = groups.add(result, first, end);
            if (opaque()) break;
            first = groups.inMatter() ? next : way.skipEmpty(next, end);
        }
        groups.finish(result);
        if (way.length() > end && !opaque()) addSegment(end, gradient);
        return result;
    }
};

/// The general tracer for compositing, which also handles several layers, cuts, masks, labels and shadows.
template <typename Sampler, bool ManyLayers, bool Shadowed>
struct Compositing {
    static constexpr bool kPlain = false;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        const Ray& ray = raySample.ray;
        const Traversal<ManyLayers> way(job.layers, job.layerCount, ray, raySample.section.span,
                                        raySample.phase, raySample.visible);
        Face face(job, raySample.section, way);
        Composite result;
        float heaviest = 0;
        ShadowedRay::Groups groups;
        ShadowedRay shadowed(groups);

        ValueReader<Sampler, ManyLayers> values(way);
        way.march([&](float t, float length) {
            Matter matter = matterAt(values, t, length, Mixture<Sampler>(job, job.lit, ray.direction));
            if (matter.extinction == 0) return true;
            face.pass(t);
            matter.normal = face.normalFor(t, matter.normal, ray.direction);
            const float before = result.transmittance;
            const float opacity = 1 - std::exp(-matter.extinction * length);
            if constexpr (Shadowed) {
                result.transmittance -= before * opacity;
                shadowed.add(job, ray, way.alongRay(t), {before, result.transmittance}, matter);
            } else {
                result.add(job.lit ? shadePhong(matter.color, matter.normal, ray.direction, job.light)
                                   : matter.color,
                           opacity);
            }
            // The ray's depth is where its transmittance falls to a half. If it never does, the depth is that
            // of the sample which absorbs the most.
            if (before > 0.5F && (result.transmittance <= 0.5F || before * opacity > heaviest)) {
                heaviest = before * opacity;
                result.depth = way.alongRay(t);
            }
            return result.transmittance > job.minTransmittance;
        });
        if constexpr (Shadowed) result.color = shadowed.shade(job, ray);
        return result;
    }
};

/// The tracer for isosurfaces. It shows the nearest surface, which is opaque.
template <typename Sampler>
struct Isosurfaces {
    static constexpr bool kPlain = false;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        const glm::vec3 direction = raySample.ray.direction;
        const SurfaceHit hit = nearestHit<Sampler>(job, raySample.ray, raySample.section, raySample.phase);
        if (!hit.layer) return {};
        const Matter matter = matterOf<Sampler>(hit, direction);
        if (!job.occlusion.depths) {
            return {job.lit ? shadePhong(matter.color, matter.normal, direction, job.light) : matter.color, 0,
                    hit.depth};
        }
        LitGroup group{};
        group.add(1, hit.depth, LitSample(job, matter, direction));
        return {group.shade(job, raySample.ray), 0, hit.depth};
    }
};

}  // namespace voxcast::kernels
