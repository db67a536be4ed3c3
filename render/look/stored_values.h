#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "kernels/data/texture.h"
#include "render/look/value_summary.h"

namespace voxcast {

/// The label that a physical value stands for; 0 if it is not finite or too large to be one.
inline std::int64_t labelOf(double value) {
    return std::abs(value) < 0x1p63 ? std::llround(value) : 0;
}

/// What a texture's texels stand for.
struct StoredValues {
    kernels::ValueRange range;
    bool integers = false;
    ValueMapping mapping;
    /// Whether any is NaN.
    bool holed = false;
    /// Ids that a texel might not hold exactly are numbered, and the texels are their places here.
    std::vector<std::int64_t> numberedIds;

    /// Of the whole value that lies this far above the lowest.
    [[nodiscard]] std::int64_t labelAt(std::size_t offset) const {
        const std::size_t stored = static_cast<std::size_t>(range.low) + offset;
        return numberedIds.empty() ? labelOf(mapping.physical(static_cast<double>(stored)))
                                   : numberedIds[stored];
    }
};

}  // namespace voxcast
