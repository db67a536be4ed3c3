#pragma once

#include "kernels/tracers/matter.h"

// Slices and projections: each layer gives a ray one value, and their colours are then blended.
namespace voxcast::kernels {

/// The one value that a layer gives a ray, and its distance along the ray.
struct FlatSample {
    /// The value is NaN where the layer has none.
    float value = kNan;
    float depth = kInfinity;
};

template <typename SampleLayer>
VOXCAST_HD Composite blendLayers(const Job& job, const SampleLayer& sampleLayer) {
    Composite result;
    for (int i = 0; i < job.layerCount; ++i) {
        const Layer& layer = job.layers[i];
        const FlatSample sample = sampleLayer(layer);
        const glm::vec4 entry = colorAndOpacity(layer.transfer, entryFor(layer.transfer, sample.value));
        if (entry.w == 0) continue;
        result.color = result.color * (layer.covers ? 1 - entry.w : 1) + glm::vec3(entry) * entry.w;
        result.transmittance *= 1 - entry.w;
        if (result.depth == kInfinity) result.depth = sample.depth;
    }
    return result;
}

/// The tracer for the slice mode.
template <typename Sampler>
struct Slicing {
    static constexpr bool kPlain = false;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        const float depth = job.sliceDepth / glm::dot(raySample.ray.direction, job.camera.forward);
        // The slack keeps a cut that lies exactly in the slice from removing the slice.
        const float slack = 1e-3F + depth * 1e-6F;
        if (depth + slack < raySample.section.span.enter || depth - slack > raySample.section.span.exit)
            return {};
        const glm::vec3 point = raySample.ray.at(depth);
        return blendLayers(job, [&](const Layer& layer) {
            return FlatSample{valueOf(job, layer, layer.sceneToTexel * point + layer.texelOffset), depth};
        });
    }

private:
    /// Interpolates from single texels, because the texture unit cannot wrap unnormalised coordinates and its
    /// weights have only 8 bits.
    static VOXCAST_HD float valueOf(const Job& job, const Layer& layer, glm::vec3 at) {
        if (job.bounded && !within(layer.texture, at)) return kNan;
        glm::vec3 inside = at;
        for (int axis = 0; axis < 3 && !job.bounded; ++axis) {
            inside[axis] = foldedCoordinate(at[axis], layer.texture.size[axis], job.outside);
        }
        if (maskedOut<Sampler>(layer.mask, inside)) return kNan;
        if (!layer.texture.linear)
            return fetchFolded<Sampler>(layer.texture, texelAt(inside), Addressing::Clamp);
        return interpolate<Sampler>(layer.texture, inside, layer.cubic, job.outside);
    }
};

/// The tracer for maximum, minimum and average projections. A label map shows its nearest visible label.
template <typename Sampler>
struct Projecting {
    static constexpr bool kPlain = false;

    static VOXCAST_HD Composite trace(const Job& job, const RaySample& raySample) {
        return blendLayers(job, [&](const Layer& layer) {
            const Traversal<false> way(&layer, 1, raySample.ray, raySample.section.span, raySample.phase);
            if (layer.labels) return nearestLabel(way);
            return job.method == Method::Average ? average(way) : extreme(way);
        });
    }

private:
    static VOXCAST_HD FlatSample nearestLabel(const Traversal<false>& way) {
        const TransferTable& table = way.layer(0).transfer;
        FlatSample found;
        way.march([&](float t, float) {
            const float label = valueAt<Sampler>(way.layer(0), way.texelAt(0, t));
            if (colorAndOpacity(table, entryFor(table, label)).w == 0) return true;
            found = {label, way.alongRay(t)};
            return false;
        });
        return found;
    }

    static VOXCAST_HD FlatSample average(const Traversal<false>& way) {
        float mean = 0;
        float covered = 0;
        ValueReader<Sampler, false> values(way);
        way.march([&](float t, float length) {
            const float value = values.at(0, t);
            if (std::isnan(value)) return true;
            covered += length;
            // The mean is updated as it goes, since a sum could overflow.
            mean += (value - mean) * (length / covered);
            return true;
        });
        return covered > 0 ? FlatSample{mean, way.enter() + way.length() / 2} : FlatSample{};
    }

    /// Finds the ray's maximum or minimum. Once the ray has met a value, it skips cells whose values all take
    /// the table's entry at the losing end.
    static VOXCAST_HD FlatSample extreme(const Traversal<false>& way) {
        const Layer& layer = way.layer(0);
        float best = -kInfinity;
        float bestAt = 0;
        ValueReader<Sampler, false> values(way);
        const auto tryAt = [&](float t) {
            if (const float value = values.at(0, t) * layer.sense; value > best) {
                best = value;
                bestAt = t;
            }
            return true;
        };
        way.march([&](float t, float) { return tryAt(t); }, [&] { return best > -kInfinity; });
        if (best == -kInfinity) return {};

        // The true peak lies between samples, and the varying error would show as rings. So a short search
        // around the best sample refines it.
        const int weakest = layer.sense > 0 ? 1 : static_cast<int>(layer.transfer.lastEntry);
        const bool shows = entryFor(layer.transfer, best * layer.sense) != weakest;
        float centre = bestAt;
        for (int i = 0; i < 6 && shows; ++i) {
            if (i % 2 == 0) centre = bestAt;
            const float reach = (i % 2 == 0 ? 0.5F : -0.5F) / static_cast<float>(1 << i / 2);
            tryAt(clamped(centre + reach, way.ends().enter, way.ends().exit));
        }
        return {best * layer.sense, way.alongRay(bestAt)};
    }
};

}  // namespace voxcast::kernels
