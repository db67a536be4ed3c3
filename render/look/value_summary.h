#pragma once

#include "render/view/view.h"

namespace voxcast {

class Texture;

/// From what a texture stores to physical values.
struct ValueMapping {
    double slope = 1;
    double intercept = 0;

    [[nodiscard]] double physical(double stored) const { return slope * stored + intercept; }
    [[nodiscard]] double stored(double physical) const { return (physical - intercept) / slope; }
};

/// What the histogram says about how to draw a channel, in physical values.
struct ValueSummary {
    /// The range, less padding and any few voxels that lie far outside the rest. Never empty.
    Interval window;
    /// Whether there are fewer than two different finite values.
    bool constant = false;
    /// The value that best parts background from matter.
    double threshold = 0;
    /// Nineteen in twenty of the values above the threshold lie below this.
    double bright = 1;
};

ValueSummary summarise(const Texture& texture, const ValueMapping& mapping);

}  // namespace voxcast
