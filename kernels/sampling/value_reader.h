#pragma once

#include "kernels/sampling/sampling.h"
#include "kernels/sampling/traversal.h"

namespace voxcast::kernels {

/// Reads the layers' values along a Traversal, as valueAt() gives them. Samplers that take runs specialise
/// this class in render/backend/cpu/run_reader.h.
template <typename Sampler, bool ManyLayers>
class ValueReader {
public:
    VOXCAST_HD explicit ValueReader(const Traversal<ManyLayers>& way) : way_(way) {}

    [[nodiscard]] VOXCAST_HD const Traversal<ManyLayers>& way() const { return way_; }

    [[nodiscard]] VOXCAST_HD float at(int i, float t) const {
        return valueAt<Sampler>(way_.layer(i), way_.texelAt(i, t));
    }

private:
    const Traversal<ManyLayers>& way_;
};

}  // namespace voxcast::kernels
