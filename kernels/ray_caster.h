#pragma once

#include "kernels/empty_space.h"
#include "kernels/ray.h"
#include "kernels/shading.h"

namespace voxcast::kernels {

/// Front-to-back compositing.
struct Composite {
    glm::vec3 color{0};
    float transmittance = 1;

    VOXCAST_HD void add(glm::vec3 sampleColor, float opacity) {
        const float weight = transmittance * opacity;
        color += sampleColor * weight;
        transmittance -= weight;
    }
};

/// One ray's way through the layers. The way is cut into segments of one step, each sampled at its
/// middle, and a shorter last one, so that the opacity of a length does not depend on the step.
template <typename Sampler, bool Lit, bool ManyLayers>
class RayMarch {
public:
    VOXCAST_HD RayMarch(const Job& job, const Ray& ray, float farLimit)
        : job_(job), light_{-ray.direction, job.towardsLight} {
        Span hull{kInfinity, 0};
        for (int i = 0; i < layerCount(); ++i) {
            rays_[i] = toLayer(ray, job.layers[i]);
            const Span inside = rays_[i].inside;
            if (inside.enter < inside.exit) {
                hull = {lesser(hull.enter, inside.enter), greater(hull.exit, inside.exit)};
            }
        }
        const float length = lesser(hull.exit, farLimit) - hull.enter;
        length_ = length > 0 && length < kLongestMarch ? length : 0;
        // From here on, t = k is the middle of segment k.
        for (int i = 0; i < layerCount(); ++i) rays_[i].startAt(hull.enter + 0.5F);
    }

    VOXCAST_HD Composite run() {
        const float wholeSegments = std::floor(length_);
        for (float t = skipEmpty(0, wholeSegments); t < wholeSegments;
             t = skipEmpty(t + kBatch, wholeSegments)) {
            if constexpr (ManyLayers) {
                addMixture(t, 1);
            } else {
                addBatch(t, wholeSegments);
            }
            if (opaque()) return result_;
        }
        const float rest = length_ - wholeSegments;
        if (rest > 0) addMixture(wholeSegments + 0.5F * (rest - 1), rest);
        return result_;
    }

private:
    static constexpr int kBatch = ManyLayers ? 1 : Sampler::kSamplesInFlight;
    /// Beyond any legal view, so a ray that long has lost its precision and is not followed.
    static constexpr float kLongestMarch = 1 << 17;

    [[nodiscard]] VOXCAST_HD int layerCount() const { return ManyLayers ? job_.layerCount : 1; }
    [[nodiscard]] VOXCAST_HD bool opaque() const { return result_.transmittance <= job_.minTransmittance; }

    [[nodiscard]] VOXCAST_HD bool outside(int layer, float t) const {
        return ManyLayers && !(t >= rays_[layer].inside.enter && t <= rays_[layer].inside.exit);
    }

    [[nodiscard]] VOXCAST_HD float leap(int layer, float t) const {
        const LayerRay& ray = rays_[layer];
        if (outside(layer, t)) return t < ray.inside.enter ? std::ceil(ray.inside.enter) : kInfinity;
        return job_.layers[layer].distances ? leapOverEmptyCells(job_.layers[layer], ray, t) : t;
    }

    [[nodiscard]] VOXCAST_HD float skipEmpty(float t, float end) const {
        while (t < end) {
            float next = leap(0, t);
            for (int i = 1; i < layerCount(); ++i) next = lesser(next, leap(i, t));
            if (next == t) break;
            t = next;
        }
        return t;
    }

    [[nodiscard]] VOXCAST_HD int entryAt(int layer, float t) const {
        const Layer& data = job_.layers[layer];
        return entryFor(data.transfer, Sampler::sample(data.texture, rays_[layer].at(t)));
    }

    [[nodiscard]] VOXCAST_HD glm::vec3 shadeAt(int layer, float t, glm::vec3 color) const {
        if constexpr (Lit) {
            return shadePhong(color, gradientAt<Sampler>(job_.layers[layer], rays_[layer].at(t)), light_);
        } else {
            return color;
        }
    }

    /// Fetches several samples before using any, to hide the texture unit's latency.
    VOXCAST_HD void addBatch(float first, float end) {
        glm::vec4 samples[kBatch];
        VOXCAST_UNROLL
        for (int i = 0; i < kBatch; ++i) {
            samples[i] = colorAndOpacity(job_.layers[0].transfer, entryAt(0, first + static_cast<float>(i)));
        }
        VOXCAST_UNROLL
        for (int i = 0; i < kBatch; ++i) {
            const float t = first + static_cast<float>(i);
            if (samples[i].w > 0 && t < end && !opaque()) {
                result_.add(shadeAt(0, t, glm::vec3(samples[i])), samples[i].w);
            }
        }
    }

    /// Adds a segment of any length. Layers in the same place add their extinction, and share the
    /// colour in proportion to it.
    VOXCAST_HD void addMixture(float t, float length) {
        glm::vec3 weightedColor(0);
        float extinction = 0;
        for (int i = 0; i < layerCount(); ++i) {
            if (outside(i, t)) continue;
            const TransferTable& table = job_.layers[i].transfer;
            const int entry = entryAt(i, t);
            const glm::vec4 sample = colorAndOpacity(table, entry);
            if (sample.w == 0) continue;
            const float layerExtinction = loadConstant(table.extinctions + entry);
            weightedColor += shadeAt(i, t, glm::vec3(sample)) * layerExtinction;
            extinction += layerExtinction;
        }
        if (extinction > 0) result_.add(weightedColor / extinction, 1 - std::exp(-extinction * length));
    }

    const Job& job_;
    Illumination light_;
    LayerRay rays_[ManyLayers ? kMaxLayers : 1];
    float length_;
    Composite result_;
};

VOXCAST_HD std::uint8_t toByte(float fraction) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative.
    return static_cast<std::uint8_t>(clamped(fraction, 0.0F, 1.0F) * 255 + 0.5F);
}

/// Draws the pixel at `inRect`, counted from the corner of the job's rectangle.
template <typename Sampler, bool Lit, bool ManyLayers>
VOXCAST_HD void renderPixel(const Job& job, glm::ivec2 inRect, std::uint8_t* output) {
    const glm::ivec2 pixel(job.rect.x + inRect.x, job.rect.y + inRect.y);
    const std::size_t index = static_cast<std::size_t>(inRect.y) * job.rect.width + inRect.x;
    const BackdropPixel backdrop = job.backdrop ? job.backdrop[index] : BackdropPixel{};

    Composite sum{glm::vec3(0), 0};
    for (int i = 0; i < job.samples.count; ++i) {
        const glm::vec2 point = glm::vec2(pixel) + sampleOffset(pixel, job.samples.first + i);
        const Ray ray = cameraRay(job.camera, point, job.imageSize);
        const float farLimit =
            backdrop.depth * job.stepsPerWorldUnit / glm::dot(ray.direction, job.camera.forward);
        const Composite sample = RayMarch<Sampler, Lit, ManyLayers>(job, ray, farLimit).run();
        sum.color += sample.color;
        sum.transmittance += sample.transmittance;
    }

    const float perSample = 1.0F / static_cast<float>(job.samples.count);
    Composite result{sum.color * (job.brightness * perSample), sum.transmittance * perSample};
    if (backdrop.depth < kInfinity) {
        result.add(glm::vec3(backdrop.color[0], backdrop.color[1], backdrop.color[2]) / 255.0F, 1);
    }
    result.add(glm::vec3(job.background), job.background.w);

    std::uint8_t* bytes = output + index * job.channels;
    if (job.channels == 4) {
        // PNG's alpha is not premultiplied.
        const float alpha = 1 - result.transmittance;
        if (alpha > 0) result.color /= alpha;
        bytes[3] = toByte(alpha);
    }
    bytes[0] = toByte(result.color.x);
    bytes[1] = toByte(result.color.y);
    bytes[2] = toByte(result.color.z);
}

/// Calls `launch.template operator()<Lit, ManyLayers>()` with the job's own choice of each.
template <typename Launch>
void dispatchVariant(const Job& job, const Launch& launch) {
    if (job.layerCount == 1) {
        job.lit ? launch.template operator()<true, false>() : launch.template operator()<false, false>();
    } else {
        job.lit ? launch.template operator()<true, true>() : launch.template operator()<false, true>();
    }
}

}  // namespace voxcast::kernels
