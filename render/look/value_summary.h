#pragma once

#include "render/look/quantiles.h"
#include "render/look/sketch.h"
#include "render/view/view.h"

namespace voxcast {

class Survey;

/// What a channel's default look is made from, in physical values.
struct ValueSummary {
    /// The range of the values, without padding and far outliers. Its span is never zero.
    Interval window;
    /// The range of the values above zero. It is empty unless there are two different ones.
    std::optional<Interval> positive;
    /// Whether there are fewer than two different finite values.
    bool constant = false;
    /// The value that best parts background from matter.
    double threshold = 0;
    /// The share of the values' variance that this parting explains. It is near 1 for two distinct materials.
    double separation = 0;
    /// Nineteen in twenty of the values above the threshold lie below this.
    double bright = 1;
    /// The value of water, if the volume is a CT.
    std::optional<double> water;

    /// The rest comes from a lattice of the voxels, which may miss rare values.
    Quantiles sample;
    /// The magnitudes of the sample's values that are not zero.
    Quantiles magnitudes;
    bool plainLabels = false;
    Sketch sketch;
};

ValueSummary summarise(const Survey& survey, const Lattice& lattice, std::optional<double> water);

}  // namespace voxcast
