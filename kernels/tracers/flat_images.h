#pragma once

#include "kernels/tracers/shading.h"

// In a slice or a projection each layer gives a ray one entry of its table, and their colours are blended.
namespace voxcast::kernels {

/// What one layer gives a ray, and its distance along the ray.
struct FlatSample {
    /// Entry 0 is clear.
    int entry = 0;
    float depth = kInfinity;
};

template <typename SampleLayer>
VOXCAST_HD Composite blendLayers(const Job& job, const SampleLayer& sampleLayer) {
    Composite result;
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < job.layerCount; ++i) {
        const Layer& layer = job.layers[i];
        const FlatSample sample = sampleLayer(layer);
        const TransferEntry entry = layer.transfer[sample.entry];
        if (entry.extinction() == 0) continue;
        const float opacity = opacityOf(entry.extinction());
        result.color = result.color * (layer.covers ? 1 - opacity : 1) + entry.color() * opacity;
        result.transmittance *= 1 - opacity;
        if (result.depth == kInfinity) result.depth = sample.depth;
    }
    return result;
}

}  // namespace voxcast::kernels
