#pragma once

#include "kernels/sampling/way.h"
#include "kernels/tracers/shading.h"

// Turning the layers' values along a run into matter, which has a colour, an optical depth and a normal.
namespace voxcast::kernels {

/// The matter in each segment of a run.
template <int N>
struct MatterRun {
    float opticalDepth[N];
    Vectors<N> color;
    /// The gradients need not face the ray yet, and may be longer than 1.
    Vectors<N> gradient;

    [[nodiscard]] VOXCAST_HD Matter at(int k, glm::vec3 direction) const {
        return {color[k], opticalDepth[k], facing(gradient[k], direction)};
    }

    [[nodiscard]] VOXCAST_HD bool isClear() const {
        std::uint32_t bits = 0;
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k) bits |= std::bit_cast<std::uint32_t>(opticalDepth[k]);
        return bits == 0;
    }
};

/// Multiplies the opacities behind `extinctions` by the layer's curve over the gradients.
template <int N>
VOXCAST_HD void thinByGradient(const Layer& layer, const Vectors<N>& gradients, float (&extinctions)[N]) {
    float lengths[N];
    float factors[N];
    VOXCAST_TOGETHER
    for (int k = 0; k < N; ++k) {
        const float squared = clamped(glm::dot(gradients[k], gradients[k]), 0.0F, 1e36F);
        lengths[k] = squared * inverseSqrt(squared + 1e-36F);
        factors[k] = layer.flatFactor;
    }
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < layer.gradientRampCount; ++i) {
        const GradientRamp ramp = layer.gradientRamps[i];
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k)
            factors[k] += ramp.rise * saturated((lengths[k] - ramp.start) * ramp.perLength);
    }
    const float ratio = layer.transfer.stepRatio;
    VOXCAST_UNROLL
    for (int k = 0; k < N; ++k) {
        // The sum of the ramps has rounding errors, which must not make fog where the curve is zero.
        const float opacity =
            factors[k] > 1e-6F ? factors[k] * opacityOf(extinctions[k] * reciprocal(ratio)) : 0;
        if (factors[k] < 1 - 1e-6F) extinctions[k] = opacity > 0 ? opticalDepthOf(opacity) * ratio : 0;
    }
}

/// Finds one layer's matter at each `t` of a ray in its texel coordinates, and calls `use(matter)` unless it
/// is all clear. `lengths` says how much of each segment lies in the layer. If the matter is `Lit`,
/// `chooseLit` is given a copy of its optical depths, and zeroes those of the samples that need no gradient.
template <typename Sampler, bool Extras, bool Lit, int N, typename ChooseLit, typename Use>
VOXCAST_HD void findMatter(const Layer& layer, const Ray& ray, const float (&t)[N], const float (&lengths)[N],
                           const ChooseLit& chooseLit, const Use& use) {
    float values[N];
    valuesAlong<Sampler, Extras>(layer, ray, t, values);
    VOXCAST_TOGETHER
    for (float& value : values) value = layer.keyOf<Extras>(value);
    const typename Sampler::template Entries<N> entries(layer.transfer, values, Extras);
    MatterRun<N> matter;
    float extinctions[N];
    VOXCAST_TOGETHER
    for (int k = 0; k < N; ++k) {
        extinctions[k] = entries.extinction(k);
        matter.opticalDepth[k] = extinctions[k] * lengths[k];
    }
    if (matter.isClear()) return;

    const bool thinned = Extras && layer.gradientRampCount > 0;
    if (Lit || thinned) {
        matter.gradient = gradientsAlong<Sampler>(layer, ray, t, [&](float(&wanted)[N]) {
            VOXCAST_TOGETHER
            for (int k = 0; k < N; ++k) wanted[k] = matter.opticalDepth[k];
            if (!thinned) chooseLit(wanted);
        });
    }
    if (thinned) {
        thinByGradient(layer, matter.gradient, extinctions);
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k) matter.opticalDepth[k] = extinctions[k] * lengths[k];
    }
    VOXCAST_TOGETHER
    for (int k = 0; k < N; ++k) matter.color.set(k, entries.color(k));
    use(matter);
}

/// Sums the layers along a run: their optical depths add, and each gives its share of the colour and the
/// normal.
template <bool Lit, int N>
class Mixture {
public:
    VOXCAST_HD explicit Mixture(bool addsColors) : addsColors_(addsColors) {}

    VOXCAST_HD void add(const MatterRun<N>& layer, glm::vec3 direction) {
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k) {
            const float depth = layer.opticalDepth[k];
            sum_.opticalDepth[k] += depth;
            sum_.color.set(k, sum_.color[k] + layer.color[k] * (addsColors_ && depth > 0 ? 1 : depth));
            if constexpr (Lit) {
                const float factor = facingFactor(layer.gradient[k], direction) * depth;
                sum_.gradient.set(k, sum_.gradient[k] + layer.gradient[k] * factor);
            }
        }
    }

    [[nodiscard]] VOXCAST_HD bool isClear() const { return sum_.isClear(); }

    [[nodiscard]] VOXCAST_HD MatterRun<N> matter() const {
        MatterRun<N> mixed = sum_;
        VOXCAST_TOGETHER
        for (int k = 0; k < N; ++k) {
            const float share = reciprocal(greater(1e-30F, sum_.opticalDepth[k]));
            const glm::vec3 color = sum_.color[k] * (addsColors_ ? 1 : share);
            mixed.color.set(k, {saturated(color.x), saturated(color.y), saturated(color.z)});
            if constexpr (Lit) mixed.gradient.set(k, sum_.gradient[k] * share);
        }
        return mixed;
    }

private:
    bool addsColors_;
    MatterRun<N> sum_{};
};

/// A cut, a face of the volume or a mask's edge through which a ray has just entered matter. That matter is
/// lit with the face's normal, since its own gradient would show only the noise inside the scan.
struct Face {
    glm::vec3 normal{0};
    /// The face's normal holds up to this t, and gives way to the matter's own over the next `depth`.
    float fadesFrom = 0;
    float depth = 1;
    /// The segment at which the ray must go on, for the face to last.
    float next = 0;
    /// A bit for each layer that has had no gap in its matter since the face.
    std::uint32_t layers = 0;

    /// Lights the matter of the layer whose bit is `layer`, up to its first gap.
    template <bool Lit, int N>
    VOXCAST_HD void apply(std::uint32_t layer, const Run<N>& run, glm::vec3 direction, MatterRun<N>& matter) {
        if ((layers & layer) == 0) return;
        bool unbroken = true;
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k) {
            const float faded = (run.t[k] - fadesFrom) * reciprocal(depth);
            unbroken = unbroken && matter.opticalDepth[k] > 0 && faded < 1;
            if (Lit && unbroken)
                matter.gradient.set(k,
                                    lerp(normal, facing(matter.gradient[k], direction), greater(0, faded)));
        }
        if (!unbroken) layers &= ~layer;
    }
};

}  // namespace voxcast::kernels
