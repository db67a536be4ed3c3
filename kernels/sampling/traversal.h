#pragma once

#include "kernels/sampling/empty_space.h"
#include "kernels/sampling/ray.h"

namespace voxcast::kernels {

/// One ray's way through one or more layers. The way is divided into segments one step long and a shorter
/// last segment, so that the total opacity does not depend on the step. Within this class, t counts segments:
/// t = k is the sample of segment k.
template <bool ManyLayers>
class Traversal {
public:
    /// `phase` is where in its segment each sample lies, from 0 to 1. Nothing shows outside `visible`.
    VOXCAST_HD Traversal(const Layer* layers, int count, const Ray& ray, Span limits, float phase,
                         Span visible = wholeRay())
        : layers_(layers), count_(count), phase_(phase) {
        Span hull{kInfinity, 0};
        for (int i = 0; i < layerCount(); ++i) {
            rays_[i] = toLayer(ray, layers[i]);
            const Span inside = rays_[i].inside;
            if (inside.enter < inside.exit) {
                hull = {lesser(hull.enter, inside.enter), greater(hull.exit, inside.exit)};
            }
        }
        enter_ = greater(hull.enter, limits.enter);
        const float length = lesser(hull.exit, limits.exit) - enter_;
        length_ = length > 0 && length < kLongestMarch ? length : 0;
        for (int i = 0; i < layerCount(); ++i) rays_[i].startAt(enter_ + phase);
        // `visible` removes only whole segments, so that the remaining samples stay where they were.
        length_ = clamped(std::ceil(visible.exit - enter_), 0.0F, length_);
        start_ = std::floor(clamped(visible.enter - enter_, 0.0F, length_));
    }

    [[nodiscard]] VOXCAST_HD int layerCount() const { return ManyLayers ? count_ : 1; }
    [[nodiscard]] VOXCAST_HD const Layer& layer(int i) const { return layers_[i]; }
    /// Returns the ray in the texel coordinates of layer `i`.
    [[nodiscard]] VOXCAST_HD const Ray& ray(int i) const { return rays_[i]; }
    [[nodiscard]] VOXCAST_HD glm::vec3 texelAt(int i, float t) const { return rays_[i].at(t); }
    /// Returns the distance along the original ray at which the way starts.
    [[nodiscard]] VOXCAST_HD float enter() const { return enter_; }
    /// Returns a whole t before which nothing shows.
    [[nodiscard]] VOXCAST_HD float start() const { return start_; }
    [[nodiscard]] VOXCAST_HD float length() const { return length_; }
    [[nodiscard]] VOXCAST_HD float alongRay(float t) const { return enter_ + phase_ + t; }
    /// Returns the way's two ends as values of t.
    [[nodiscard]] VOXCAST_HD Span ends() const { return {-phase_, length_ - phase_}; }

    /// Returns the share of the segment around sample `t` that lies within layer `i`, or at most 0 if the
    /// segment is outside the layer.
    [[nodiscard]] VOXCAST_HD float coverage(int i, float t, float length) const {
        if constexpr (!ManyLayers) return 1;
        const float start = t - phase_ * length;
        const Span inside = rays_[i].inside;
        if (inside.enter <= start && inside.exit >= start + length) return 1;
        return (lesser(inside.exit, start + length) - greater(inside.enter, start)) / length;
    }

    /// Returns the normal of the volume's face at which the way starts. It may point inwards or outwards.
    [[nodiscard]] VOXCAST_HD glm::vec3 entryFace() const {
        int first = 0;
        for (int i = 1; i < layerCount(); ++i) {
            const Span inside = rays_[i].inside;
            const Span best = rays_[first].inside;
            if (inside.enter < inside.exit && !(best.enter < best.exit && best.enter <= inside.enter))
                first = i;
        }
        const Layer& entered = layers_[first];
        const glm::vec3 half = glm::vec3(entered.texture.size) / 2.0F;
        const glm::vec3 beyond = glm::abs(texelAt(first, -phase_) - half) - half;
        const float most = greater(beyond.x, greater(beyond.y, beyond.z));
        const glm::vec3 axis(beyond.x == most, beyond.x < most && beyond.y == most,
                             beyond.x < most && beyond.y < most);
        return glm::normalize(axis * entered.sceneToTexel);
    }

    /// Returns the t of the sample in the segment that starts at whole `t` and is `length` long.
    [[nodiscard]] VOXCAST_HD float sampleOf(float t, float length) const { return t + phase_ * (length - 1); }

    /// Leaps once from whole `t` over empty space in layer `i`. Returns `t` itself if the layer may show
    /// there.
    [[nodiscard]] VOXCAST_HD float leap(int i, float t) const {
        const LayerRay& ray = rays_[i];
        if constexpr (ManyLayers) {
            // A segment to spare at each end allows for rounding.
            if (t > ray.inside.exit + 2 || ray.inside.exit < ray.inside.enter) return kInfinity;
            if (t < ray.inside.enter - 2) return std::ceil(ray.inside.enter - 2);
        }
        return layers_[i].distances ? leapOverEmptyCells(layers_[i], ray, t) : t;
    }

    /// Returns the first whole t from `t` on that may show anything, or at least `end` if there is none.
    [[nodiscard]] VOXCAST_HD float skipEmpty(float t, float end) const {
        while (t < end) {
            float next = leap(0, t);
            for (int i = 1; i < layerCount(); ++i) next = lesser(next, leap(i, t));
            if (next == t) break;
            t = next;
        }
        return t;
    }

    /// Calls `visit(t, length)` for each segment that may show anything, until it returns false. Nothing is
    /// skipped while `maySkip()` is false.
    template <typename Visit, typename MaySkip>
    VOXCAST_HD void march(const Visit& visit, const MaySkip& maySkip) const {
        const float wholeSegments = std::floor(length_);
        for (float t = start_;; ++t) {
            if (maySkip()) t = lesser(skipEmpty(t, wholeSegments), greater(t, wholeSegments));
            const float length = lesser(1, length_ - t);
            if (!(length > 0) || !visit(sampleOf(t, length), length)) return;
        }
    }

    template <typename Visit>
    VOXCAST_HD void march(const Visit& visit) const {
        march(visit, [] { return true; });
    }

private:
    /// No valid view has a ray this long. Such a length comes from lost precision, so the ray is not
    /// followed.
    static constexpr float kLongestMarch = 1 << 17;

    const Layer* layers_;
    int count_;
    float phase_;
    float enter_;
    float length_;
    float start_ = 0;
    LayerRay rays_[ManyLayers ? kMaxLayers : 1];
};

}  // namespace voxcast::kernels
