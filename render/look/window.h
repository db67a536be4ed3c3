#pragma once

#include <cmath>

#include "render/view/view.h"

namespace voxcast {

/// The physical values that a look spans, and how they spread between its ends. Both ends of a logarithmic
/// window are positive.
struct Window {
    double low = 0;
    double high = 1;
    Scale scale = Scale::Linear;

    [[nodiscard]] double span() const { return high - low; }

    [[nodiscard]] double at(double fraction) const {
        if (scale == Scale::Linear) return low + fraction * span();
        return std::exp(std::lerp(std::log(low), std::log(high), fraction));
    }

    /// The inverse of at(). In a logarithmic window, a value that is not positive lies infinitely far below.
    [[nodiscard]] double fractionOf(double value) const {
        if (scale == Scale::Linear) return (value - low) / span();
        return value > 0 ? (std::log(value) - std::log(low)) / (std::log(high) - std::log(low)) : -HUGE_VAL;
    }
};

}  // namespace voxcast
