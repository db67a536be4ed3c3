#pragma once

#include "kernels/tracers/matter.h"

// An isosurface is a two-sided shell that lies where a layer's values cross its isovalue. Where a cut or a
// mask opens the inside, a lid closes it. Labels also get a lid at the volume's faces.
namespace voxcast::kernels {

enum class Side { Unknown, Outside, Inside };

/// Returns the side of the surface on which a point lies. `exact` bypasses the texture unit's filter, whose
/// weights have only 8 bits.
template <typename Sampler>
VOXCAST_HD Side sideAt(const Layer& layer, glm::vec3 at, bool exact = false) {
    if (maskedOut<Sampler>(layer.mask, at)) return Side::Outside;
    const float value = exact && layer.texture.linear
                            ? interpolate<Sampler>(layer.texture, at, layer.cubic, Addressing::Clamp)
                            : valueAt<Sampler>(layer, at);
    if (std::isnan(value)) return Side::Unknown;
    const bool inside = layer.labels ? colorAndOpacity(layer.transfer, entryFor(layer.transfer, value)).w > 0
                                     : (value - layer.isovalue) * layer.sense >= 0;
    return inside ? Side::Inside : Side::Outside;
}

/// Where a ray meets an isosurface. `layer` is null if it meets none.
struct SurfaceHit {
    float depth = kInfinity;
    const Layer* layer = nullptr;
    /// Texel coordinates just inside the surface.
    glm::vec3 inside{};
    /// The cut's normal if the hit is on a cut's lid, and otherwise zero.
    glm::vec3 lid{0};
};

/// Finds the surface by bisection. `stretch.enter` must be outside it, and `stretch.exit` inside.
template <typename Sampler>
VOXCAST_HD SurfaceHit refineHit(const Traversal<false>& way, Span stretch) {
    constexpr int kHalvings = 10;
    constexpr int kRoughHalvings = 7;
    for (int i = 0; i < kHalvings; ++i) {
        const float middle = (stretch.enter + stretch.exit) / 2;
        const Side side = sideAt<Sampler>(way.layer(0), way.texelAt(0, middle), i >= kRoughHalvings);
        if (side == Side::Unknown) return {};
        (side == Side::Inside ? stretch.exit : stretch.enter) = middle;
    }
    return {way.alongRay(stretch.exit), &way.layer(0), way.texelAt(0, stretch.exit)};
}

template <typename Sampler>
VOXCAST_HD SurfaceHit firstHit(const Layer& layer, const Ray& ray, const Section& section, float phase) {
    const Traversal<false> way(&layer, 1, ray, section.span, phase);
    if (way.length() == 0) return {};
    const Span ends = way.ends();
    float before = ends.enter;
    Side side = sideAt<Sampler>(layer, way.texelAt(0, before));
    const bool atVolume = way.enter() > section.span.enter;
    if (side == Side::Inside && (atVolume ? layer.labels : section.face != glm::vec3(0))) {
        return {way.enter(), &layer, way.texelAt(0, before), atVolume ? glm::vec3(0) : section.face};
    }
    for (float whole = 0; before < ends.exit; ++whole) {
        const float t = lesser(whole, ends.exit);
        const Side here = sideAt<Sampler>(layer, way.texelAt(0, t));
        if (here != side && here != Side::Unknown && side != Side::Unknown) {
            const SurfaceHit hit =
                refineHit<Sampler>(way, here == Side::Inside ? Span{before, t} : Span{t, before});
            if (hit.layer) return hit;
        }
        before = t;
        side = here;
        // No surface lies within a leap, but one may lie just after it. So the ray lands on the leap's last
        // sample, to compare that with the next.
        whole = greater(whole, lesser(way.leap(0, whole), std::ceil(ends.exit)) - 2);
        if (whole > t) side = Side::Unknown;
    }
    return {};
}

template <typename Sampler>
VOXCAST_HD SurfaceHit nearestHit(const Job& job, const Ray& ray, const Section& section, float phase) {
    SurfaceHit nearest;
    for (int i = 0; i < job.layerCount; ++i) {
        const SurfaceHit hit = firstHit<Sampler>(job.layers[i], ray, section, phase);
        if (hit.depth < nearest.depth) nearest = hit;
    }
    return nearest;
}

/// Returns the opaque matter at a hit. Its normal has length 1, however weak the gradient is.
template <typename Sampler>
VOXCAST_HD Matter matterOf(const SurfaceHit& hit, glm::vec3 direction) {
    const Layer& layer = *hit.layer;
    // Except with labels, an isosurface's table has one colour throughout, so any value will do.
    const float value = layer.labels ? Sampler::sample(layer.texture, hit.inside) : 0;
    Matter matter{colorAndOpacity(layer.transfer, entryFor(layer.transfer, value)), kInfinity, hit.lid};
    if (hit.lid != glm::vec3(0)) return matter;
    const glm::vec3 gradient = gradientAt<Sampler>(layer, hit.inside);
    const glm::vec3 steep = gradient * inverseSqrt(glm::dot(gradient, gradient));
    const glm::vec3 normal = normalAt<Sampler>(layer, hit.inside, steep, direction);
    matter.normal = glm::dot(normal, normal) > 1e-6F ? glm::normalize(normal) : -direction;
    return matter;
}

}  // namespace voxcast::kernels
