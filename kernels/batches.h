#pragma once

#include "kernels/ray.h"
#include "kernels/sampling.h"
#include "kernels/shading.h"

// Several samples of a plain layer are fetched before any is used, to hide their latency. Clear ones change
// nothing, so a ray's colour does not depend on where its batches start. A sampler that takes runs has
// batches of its own.
namespace voxcast::kernels {

template <typename Sampler, bool Lit>
class Batches {
public:
    /// `direction` is the ray's in the scene.
    VOXCAST_HD Batches(const Job& job, const Ray& inLayer, glm::vec3 direction)
        : job_(job), inLayer_(inLayer), direction_(direction) {}

    /// Adds the samples from `first` on, while they are before `end` and `seen` is not opaque. Returns the t
    /// after the batch.
    VOXCAST_HD float add(Composite& seen, float first, float end) const {
        constexpr int kBatch = Sampler::kSamplesInFlight;
        const Layer& layer = job_.layers[0];
        glm::vec4 samples[kBatch];
        VOXCAST_UNROLL
        for (int i = 0; i < kBatch; ++i) {
            const float value = Sampler::sample(layer.texture, inLayer_.at(first + static_cast<float>(i)));
            samples[i] = colorAndOpacity(layer.transfer, entryFor(layer.transfer, value));
        }
        VOXCAST_UNROLL
        for (int i = 0; i < kBatch; ++i) {
            const float t = first + static_cast<float>(i);
            if (samples[i].w > 0 && t < end && !(seen.transmittance <= job_.minTransmittance)) {
                glm::vec3 color(samples[i]);
                if constexpr (Lit)
                    color = shadePhong(color, valueGradient<Sampler>(layer, inLayer_.at(t)), direction_,
                                       job_.light);
                seen.add(color, samples[i].w);
            }
        }
        return first + kBatch;
    }

    /// Adds any colour that was held back.
    VOXCAST_HD void finish(Composite& /*seen*/) const {}

private:
    const Job& job_;
    const Ray& inLayer_;
    glm::vec3 direction_;
};

}  // namespace voxcast::kernels
