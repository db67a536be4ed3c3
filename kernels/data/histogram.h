#pragma once

#include "kernels/data/texture.h"

namespace voxcast::kernels {

inline constexpr int kHistogramBins = 1024;

/// Equal bins over `range`, the last with its upper edge. Gives -1 outside the range and for NaN.
VOXCAST_HD int histogramBin(float value, ValueRange range) {
    if (!(value >= range.low && value <= range.high)) return -1;
    const float position = (value - range.low) / (range.high - range.low) * kHistogramBins;
    return static_cast<int>(clamped(position, 0.0F, kHistogramBins - 1.0F));
}

}  // namespace voxcast::kernels
