#pragma once

#include "render/view/view.h"

namespace voxcast {

class Survey;

/// What a channel's default look is made from, in physical values.
struct ValueSummary {
    /// The range of the values, without padding and far outliers. Its span is never zero.
    Interval window;
    /// Whether there are fewer than two different finite values.
    bool constant = false;
    /// The value that best parts background from matter.
    double threshold = 0;
    /// Nineteen in twenty of the values above the threshold lie below this.
    double bright = 1;
    /// The value of water, if the volume is a CT.
    std::optional<double> water;
};

ValueSummary summarise(const Survey& survey);

}  // namespace voxcast
