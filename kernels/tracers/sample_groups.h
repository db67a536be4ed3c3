#pragma once

#include "kernels/sampling/ray.h"
#include "kernels/sampling/sampling.h"
#include "kernels/tracers/shading.h"

// Compositing for a plain job, which fetches several samples before it uses any, to hide their latency. Clear
// samples change nothing, so a ray's colour does not depend on where each group of samples starts. Samplers
// that take runs specialise the class in render/backend/cpu/run_groups.h.
namespace voxcast::kernels {

template <typename Sampler, bool Lit>
class SampleGroups {
public:
    /// `direction` is the ray's direction in scene space.
    VOXCAST_HD SampleGroups(const Job& job, const Ray& inLayer, glm::vec3 direction)
        : job_(job), inLayer_(inLayer), direction_(direction) {}

    /// Adds one group of samples to `seen`, starting at `first`, and stopping at `end` or once `seen` is
    /// opaque. Returns the t after the group.
    VOXCAST_HD float add(Composite& seen, float first, float end) {
        constexpr int kGroupSize = Sampler::kSamplesInFlight;
        const Layer& layer = job_.layers[0];
        glm::vec4 samples[kGroupSize];
        VOXCAST_UNROLL
        for (int i = 0; i < kGroupSize; ++i) {
            const float value = Sampler::sample(layer.texture, inLayer_.at(first + static_cast<float>(i)));
            samples[i] = colorAndOpacity(layer.transfer, entryForNumber(layer.transfer, value));
        }
        const auto gradientOf = [&](int i) {
            return centralDifferences<Sampler>(layer.texture, inLayer_.at(first + static_cast<float>(i)));
        };
        // Stored gradients are cheap enough to fetch before it is known that the ray gets that far.
        [[maybe_unused]] glm::vec3 stored[kGroupSize];
        if constexpr (ReadsGradients<Sampler>) {
            VOXCAST_UNROLL
            for (int i = 0; i < kGroupSize; ++i) {
                if (samples[i].w > 0) stored[i] = gradientOf(i);
            }
        }
        VOXCAST_UNROLL
        for (int i = 0; i < kGroupSize; ++i) {
            if (samples[i].w > 0 && first + static_cast<float>(i) < end &&
                !(seen.transmittance <= job_.minTransmittance)) {
                glm::vec3 color(samples[i]);
                if constexpr (Lit) {
                    const glm::vec3 differences = ReadsGradients<Sampler> ? stored[i] : gradientOf(i);
                    color = shadePhong(color, layer.gradientToScene * differences, direction_, job_.light);
                }
                seen.add(color, samples[i].w);
            }
        }
        inMatter_ = samples[kGroupSize - 1].w > 0;
        return first + kGroupSize;
    }

    /// Whether the last group ended in matter, so that there is probably nothing to skip.
    [[nodiscard]] VOXCAST_HD bool inMatter() const { return inMatter_; }

    /// Does nothing here. The CPU's specialisation adds the colour that it has held back.
    VOXCAST_HD void finish(Composite& /*seen*/) const {}

private:
    const Job& job_;
    const Ray& inLayer_;
    glm::vec3 direction_;
    bool inMatter_ = false;
};

}  // namespace voxcast::kernels
