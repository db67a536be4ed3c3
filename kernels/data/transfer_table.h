#pragma once

#include <bit>

#include "kernels/data/portable.h"

#ifdef __CUDACC__
#include <cuda_fp16.h>
#elif defined(__F16C__)
#include <immintrin.h>
#endif

namespace voxcast::kernels {

/// Colour and the opacity of one step, as four halves: a filtered texture of floats is up to three
/// times slower.
struct alignas(8) TransferEntry {
    std::uint32_t redGreen = 0;
    std::uint32_t blueAlpha = 0;
};

/// Entry 0 is clear and stands for NaN. Entry 1 is for `origin`; the ends extend outwards.
struct TransferTable {
    const TransferEntry* entries = nullptr;
    /// For each entry, -log(1 - opacity): a half near 1 is too coarse to give it.
    const float* extinctions = nullptr;
    float origin = 0;
    float entriesPerValue = 0;
    float lastEntry = 1;
    /// The step over the distance for which the look gives its opacities.
    float stepRatio = 1;
};

/// For halves that are finite and not negative.
inline float halfToFloat(std::uint32_t half) {
    return std::bit_cast<float>((half & 0x7fffU) << 13U) * 0x1p112F;
}

/// For a value that is not NaN.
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
