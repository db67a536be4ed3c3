#pragma once

#include "kernels/sampling/value_reader.h"

namespace voxcast::kernels {

/// The CPU's ValueReader, which reads ahead in runs. The value at a whole step does not depend on where its
/// run began, so skipping changes no value.
template <TakesRuns Sampler, bool ManyLayers>
class ValueReader<Sampler, ManyLayers> {
public:
    explicit ValueReader(const Traversal<ManyLayers>& way) : way_(way) {}

    [[nodiscard]] const Traversal<ManyLayers>& way() const { return way_; }

    [[nodiscard]] float at(int i, float t) {
        const Layer& layer = way_.layer(i);
        const int step = static_cast<int>(t);
        if (static_cast<float>(step) == t && step >= 0 && !layer.cubic && !layer.mask.keeps) {
            Run& run = runs_[i];
            if (step < run.first || step >= run.first + run.count) {
                run.count = Sampler::nextRun(run.count, step == run.first + run.count);
                run.first = step;
                Sampler::valuesAlong(layer.texture, way_.ray(i), t, run.count, run.values);
            }
            if (const float value = run.values[step - run.first]; !layer.holed || layer.texture.isData(value))
                return value;
        }
        return valueAt<Sampler>(layer, way_.texelAt(i, t));
    }

private:
    struct Run {
        int first = -1;
        int count = 0;
        float values[Sampler::kLongestRun];
    };

    const Traversal<ManyLayers>& way_;
    Run runs_[ManyLayers ? kMaxLayers : 1];
};

}  // namespace voxcast::kernels
