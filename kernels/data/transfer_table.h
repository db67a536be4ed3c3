#pragma once

#include <bit>

#include "kernels/data/portable.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#elif defined(__F16C__)
#include <immintrin.h>
#endif

namespace voxcast::kernels {

/// A colour and the opacity of one step, as four half floats. Entries are read from plain memory, since a
/// filtered texture of floats is up to three times slower.
struct alignas(8) TransferEntry {
    std::uint32_t redGreen = 0;
    std::uint32_t blueAlpha = 0;
};

/// A borrowed table from stored values to colour and opacity. Entry 0 is clear and stands for NaN, and entry
/// 1 stands for the value `origin`. Values beyond either end take the entry at that end.
struct TransferTable {
    const TransferEntry* entries = nullptr;
    /// Each entry's -log(1 - opacity), kept as a float because a half float near 1 is too coarse to give it.
    const float* extinctions = nullptr;
    float origin = 0;
    float entriesPerValue = 0;
    float lastEntry = 1;
    /// The length of a step divided by the distance for which the look gives its opacities.
    float stepRatio = 1;
};

/// Converts the half float in the low 16 bits, which must be finite and not negative.
inline float halfToFloat(std::uint32_t half) {
    return std::bit_cast<float>((half & 0x7fffU) << 13U) * 0x1p112F;
}

/// Returns the index of a value's entry. The value must not be NaN.
VOXCAST_HD int entryForNumber(const TransferTable& table, float value) {
    const float position = (value - table.origin) * table.entriesPerValue + 1.5F;
    return wholePart(clamped(position, 1.0F, table.lastEntry)).index;
}

VOXCAST_HD int entryFor(const TransferTable& table, float value) {
    return std::isnan(value) ? 0 : entryForNumber(table, value);
}

VOXCAST_HD glm::vec4 colorAndOpacity(const TransferTable& table, int index) {
#ifdef __CUDA_ARCH__
    const uint2 entry = __ldg(reinterpret_cast<const uint2*>(table.entries + index));
    const float2 redGreen = __half22float2(reinterpret_cast<const __half2&>(entry.x));
    const float2 blueAlpha = __half22float2(reinterpret_cast<const __half2&>(entry.y));
    return {redGreen.x, redGreen.y, blueAlpha.x, blueAlpha.y};
#elif defined(__F16C__)
    const __m128 entry = _mm_cvtph_ps(_mm_loadu_si64(table.entries + index));
    return {entry[0], entry[1], entry[2], entry[3]};
#else
    const TransferEntry entry = table.entries[index];
    return {halfToFloat(entry.redGreen), halfToFloat(entry.redGreen >> 16U), halfToFloat(entry.blueAlpha),
            halfToFloat(entry.blueAlpha >> 16U)};
#endif
}

}  // namespace voxcast::kernels
