#pragma once

#include "kernels/sampling/value_reader.h"
#include "kernels/tracers/shading.h"

// Turning the layers' values at a point into matter, which has a colour, an extinction and a normal.
namespace voxcast::kernels {

/// What the layers hold at one place.
struct Matter {
    glm::vec3 color{0};
    /// The optical depth of one step through this matter.
    float extinction = 0;
    /// The normal points against the ray. Its length runs from 0 for uniform fog to 1 for a clear-cut
    /// surface.
    glm::vec3 normal{0};
};

VOXCAST_HD float gradientFactor(const Layer& layer, float length) {
    const glm::vec2* points = layer.gradientOpacity;
    float factor = points[0].y;
    for (int i = 1; i < layer.gradientPoints && length >= points[i - 1].x; ++i) {
        const float fraction =
            length < points[i].x ? (length - points[i - 1].x) / (points[i].x - points[i - 1].x) : 1;
        factor = lerp(points[i - 1].y, points[i].y, fraction);
    }
    return factor;
}

/// Returns a layer's normal. Where the ray enters through a mask's edge, the edge's normal takes over from
/// the gradient of the values.
template <typename Sampler>
VOXCAST_HD glm::vec3 normalAt(const Layer& layer, glm::vec3 at, glm::vec3 gradient, glm::vec3 direction) {
    const glm::vec3 normal = facing(gradient, direction);
    if (!layer.mask.keeps) return normal;
    const glm::vec3 edge = -maskGradient<Sampler>(layer, at);
    return glm::dot(edge, direction) < 0 ? edge + normal * (1 - glm::length(edge)) : normal;
}

/// Sums the layers in one place: their extinctions add, and each gives its share of the colour.
template <typename Sampler>
class Mixture {
public:
    /// The matter's normal stays zero unless `wantsNormal` is set. `direction` is the ray's direction.
    VOXCAST_HD Mixture(const Job& job, bool wantsNormal, glm::vec3 direction)
        : addsColors_(job.addsColors), wantsNormal_(wantsNormal), direction_(direction) {}

    /// Adds a layer whose value at texel coordinates `at` is `value`. `coverage` is the share of the segment
    /// that lies within the layer.
    VOXCAST_HD void add(const Layer& layer, glm::vec3 at, float value, float coverage = 1) {
        const int entry = entryFor(layer.transfer, value);
        const glm::vec4 sample = colorAndOpacity(layer.transfer, entry);
        if (sample.w == 0) return;
        float extinction = loadConstant(layer.transfer.extinctions + entry);
        if (wantsNormal_ || layer.gradientPoints > 0) {
            const glm::vec3 gradient = gradientAt<Sampler>(layer, at);
            if (layer.gradientPoints > 0) {
                const float factor = gradientFactor(layer, glm::length(gradient));
                const float opacity = 1 - std::exp(-extinction / layer.transfer.stepRatio);
                if (factor < 1) extinction = -std::log(1 - factor * opacity) * layer.transfer.stepRatio;
            }
            if (wantsNormal_)
                sum_.normal += normalAt<Sampler>(layer, at, gradient, direction_) * (extinction * coverage);
        }
        extinction *= coverage;
        sum_.color += glm::vec3(sample) * (addsColors_ ? 1 : extinction);
        sum_.extinction += extinction;
    }

    [[nodiscard]] VOXCAST_HD Matter matter() const {
        if (!(sum_.extinction > 0)) return {};
        const float share = 1 / sum_.extinction;
        const glm::vec3 color = sum_.color * (addsColors_ ? 1 : share);
        return {{lesser(color.x, 1), lesser(color.y, 1), lesser(color.z, 1)},
                sum_.extinction,
                sum_.normal * share};
    }

private:
    bool addsColors_;
    bool wantsNormal_;
    glm::vec3 direction_;
    Matter sum_;
};

template <typename Sampler, bool ManyLayers>
VOXCAST_HD Matter matterAt(ValueReader<Sampler, ManyLayers>& values, float t, float length,
                           Mixture<Sampler> mixture) {
    // A smaller coverage is only rounding error, from a face that lies between two segments.
    constexpr float kSliver = 1e-3F;
    const Traversal<ManyLayers>& way = values.way();
    for (int i = 0; i < way.layerCount(); ++i) {
        const float coverage = way.coverage(i, t, length);
        if (coverage > kSliver) mixture.add(way.layer(i), way.texelAt(i, t), values.at(i, t), coverage);
    }
    return mixture.matter();
}

/// Gives the matter just behind a cut or a face of the volume the normal of that plane. The matter's own
/// gradient there would show only the noise inside the scan.
template <bool ManyLayers>
class Face {
public:
    /// There is no face if the way starts at the ray's origin or at a mesh.
    VOXCAST_HD Face(const Job& job, const Section& section, const Traversal<ManyLayers>& way)
        : job_(job),
          section_(section),
          way_(way),
          reach_(atVolume() || section.face != glm::vec3(0) ? 0.5F : -1) {}

    /// Call this for each sample that has matter, in order. The face ends at the first gap in the matter.
    VOXCAST_HD void pass(float t) { reach_ = t <= reach_ && t < 2 * job_.faceDepth ? t + 1.01F : -1; }

    [[nodiscard]] VOXCAST_HD bool goesOn() const { return reach_ >= 0; }

    /// Returns the normal for the sample last given to pass(), whose own gradient or normal is `own`.
    [[nodiscard]] VOXCAST_HD glm::vec3 normalFor(float t, glm::vec3 own, glm::vec3 direction) const {
        if (!goesOn()) return own;
        const glm::vec3 plane = atVolume() ? facing(way_.entryFace(), direction) : section_.face;
        return lerp(plane, facing(own, direction), greater(0, t / job_.faceDepth - 1));
    }

private:
    [[nodiscard]] VOXCAST_HD bool atVolume() const { return way_.enter() > section_.span.enter; }

    const Job& job_;
    const Section& section_;
    const Traversal<ManyLayers>& way_;
    /// The greatest t at which the next sample still belongs to the face. It is negative once the face has
    /// ended.
    float reach_;
};

}  // namespace voxcast::kernels
