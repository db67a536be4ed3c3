#pragma once

#include "kernels/data/portable.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

namespace voxcast::kernels {

/// Converts the half float in the low or the high 16 bits, which must be finite and not negative.
template <bool High>
VOXCAST_HD float halfIn(std::uint32_t pair) {
#ifdef __CUDA_ARCH__
    return High ? __high2float(reinterpret_cast<const __half2&>(pair))
                : __low2float(reinterpret_cast<const __half2&>(pair));
#else
    return std::bit_cast<float>((High ? pair >> 3U : pair << 13U) & 0x7fffU << 13U) * 0x1p112F;
#endif
}

/// A colour and an extinction, which is the optical depth of one step, as four half floats. Entries are read
/// from plain memory, since a filtered texture of floats is up to three times slower.
struct alignas(8) TransferEntry {
    std::uint32_t redGreen;
    std::uint32_t blueExtinction;

    [[nodiscard]] VOXCAST_HD glm::vec3 color() const {
        return {halfIn<false>(redGreen), halfIn<true>(redGreen), halfIn<false>(blueExtinction)};
    }
    [[nodiscard]] VOXCAST_HD float extinction() const { return halfIn<true>(blueExtinction); }
};

/// Returns a number that grows by the same amount for each doubling of a positive value, and evenly in
/// between. A float's own bits do that, so both processors get the same result with no logarithm to take. A
/// value that is not positive gives a key below all of those, and NaN stays NaN.
VOXCAST_HD float logarithmicKey(float value) {
    return std::isnan(value) ? value : static_cast<float>(std::bit_cast<std::int32_t>(value));
}

inline float valueOfLogarithmicKey(double key) {
    return std::bit_cast<float>(static_cast<std::int32_t>(key));
}

/// A borrowed table from stored values to colour and extinction. It is evenly spaced in the values' keys,
/// which Layer::keyOf() gives. Entry 0 is clear and stands for NaN, and entry 1 stands for the key `origin`.
/// Keys beyond either end take the entry at that end.
struct TransferTable {
    const TransferEntry* entries = nullptr;
    float origin = 0;
    /// The last entry is `intervals` + 1, and stands for the key origin + 1 / fractionPerKey.
    float fractionPerKey = 0;
    int intervals = 0;
    /// The length of a step divided by the distance for which the look gives its opacities.
    float stepRatio = 1;

    template <typename Index>
    VOXCAST_HD TransferEntry operator[](Index index) const {
        return loadConstant(entries + index);
    }
};

/// Returns the index of a key's entry. The key must not be NaN.
VOXCAST_HD int entryForNumber(const TransferTable& table, float key) {
    return 1 + shareRounded(saturated((key - table.origin) * table.fractionPerKey), table.intervals);
}

VOXCAST_HD int entryFor(const TransferTable& table, float key) {
    return std::isnan(key) ? 0 : entryForNumber(table, key);
}

}  // namespace voxcast::kernels
