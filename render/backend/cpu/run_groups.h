#pragma once

#include <span>

#include "kernels/tracers/sample_groups.h"

namespace voxcast::kernels {

/// The CPU's compositing loop for plain jobs. Unlike a GPU, a core has no other threads to hide its waits for
/// memory, so it fetches long runs of samples and shades a vector of them at a time.
template <TakesRuns Sampler, bool Lit>
class SampleGroups<Sampler, Lit> {
public:
    SampleGroups(const Job& job, const Ray& inLayer, glm::vec3 direction)
        : job_(job), inLayer_(inLayer), direction_(direction) {}

    float add(Composite& seen, float first, float end) {
        run_ = Sampler::nextRun(run_, first == next_);
        const int count = static_cast<int>(lesser(static_cast<float>(run_), end - first));
        int entries[Sampler::kLongestRun];
        Sampler::entriesAlong(job_.layers[0], inLayer_, first, count, entries);
        seen.transmittance = addRun(seen.transmittance, std::span(entries, count), first);
        return next_ = first + static_cast<float>(count);
    }

    /// Always returns false, so the distance map is checked after every run. That costs little beside a run.
    [[nodiscard]] bool inMatter() const { return false; }

    void finish(Composite& seen) {
        if (waiting_ > 0) shadeWaiting();
        seen.color += glm::vec3(sum_);
    }

private:
    static constexpr int kWidth = 8;

    /// Composites a run of samples, given the ray's transmittance `left`. Returns the new transmittance.
    __attribute__((noinline, flatten)) float addRun(float left, std::span<const int> entries, float first) {
        const Layer& layer = job_.layers[0];
        const float least = job_.minTransmittance;
        glm::vec4 unlit = sum_;
        for (std::size_t i = 0; i < entries.size() && left > least; ++i) {
            const glm::vec4 sample = colorAndOpacity(layer.transfer, entries[i]);
            if constexpr (Lit) {
                if (sample.w == 0) continue;
                const glm::vec3 gradient =
                    valueGradient<Sampler>(layer, inLayer_.at(first + static_cast<float>(i)));
                for (int axis = 0; axis < 3; ++axis) {
                    colors_[axis][waiting_] = sample[axis];
                    gradients_[axis][waiting_] = gradient[axis];
                }
                weights_[waiting_] = left * sample.w;
                if (++waiting_ == kWidth) shadeWaiting();
            } else {
                unlit += sample * (left * sample.w);
            }
            left *= 1 - sample.w;
        }
        if constexpr (!Lit) sum_ = unlit;
        return left;
    }

    __attribute__((noinline, flatten)) void shadeWaiting() {
        const Light light = job_.light;
        float shaded[3][kWidth];
        // Unrolling is turned off so that the compiler turns this loop into vector instructions.
#pragma GCC unroll 1
        for (int i = 0; i < kWidth; ++i) {
            const glm::vec3 color =
                shadePhong({colors_[0][i], colors_[1][i], colors_[2][i]},
                           {gradients_[0][i], gradients_[1][i], gradients_[2][i]}, direction_, light) *
                weights_[i];
            shaded[0][i] = color.x;
            shaded[1][i] = color.y;
            shaded[2][i] = color.z;
        }
        for (int i = 0; i < waiting_; ++i) sum_ += glm::vec4(shaded[0][i], shaded[1][i], shaded[2][i], 0);
        waiting_ = 0;
    }

    const Job& job_;
    const Ray& inLayer_;
    glm::vec3 direction_;
    int run_ = 0;
    float next_ = -1;
    glm::vec4 sum_{0};
    int waiting_ = 0;
    float weights_[kWidth] = {};
    float colors_[3][kWidth] = {};
    float gradients_[3][kWidth] = {};
};

}  // namespace voxcast::kernels
