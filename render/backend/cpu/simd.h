#pragma once

#include <cstring>
#include <type_traits>

#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "kernels/data/portable.h"

// SIMD vectors from the compiler's extensions, as wide as the instruction set being compiled for.
namespace voxcast::simd {

#ifdef __AVX2__
constexpr int kCount = 8;
#else
constexpr int kCount = 4;
#endif

using Floats = float __attribute__((vector_size(4 * kCount)));
using Ints = std::int32_t __attribute__((vector_size(4 * kCount)));

VOXCAST_HD Floats toFloats(Ints values) {
    return __builtin_convertvector(values, Floats);
}
VOXCAST_HD Ints truncated(Floats values) {
    return __builtin_convertvector(values, Ints);
}
VOXCAST_HD Floats all(float value) {
    return value - Floats{};
}

/// Gives `low` for NaN.
VOXCAST_HD Floats clamped(Floats values, float low, float high) {
#ifdef __AVX2__
    return _mm256_min_ps(_mm256_max_ps(values, all(low)), all(high));
#else
    const Floats raised = values > all(low) ? values : all(low);
    return raised < all(high) ? raised : all(high);
#endif
}

template <typename Value>
VOXCAST_HD Value load(const void* from) {
    Value value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

template <typename Vector>
VOXCAST_HD void store(void* to, Vector values) {
    std::memcpy(to, &values, sizeof values);
}

/// Four texels of a row.
using Quad = float __attribute__((vector_size(16)));

template <typename Texel>
VOXCAST_HD Quad loadQuad(const Texel* texels) {
    if constexpr (std::is_same_v<Texel, float>) {
        return load<Quad>(texels);
    } else {
#ifdef __AVX2__
        return _mm_cvtepi32_ps(sizeof(Texel) == 1 ? _mm_cvtepu8_epi32(_mm_loadu_si32(texels))
                                                  : _mm_cvtepu16_epi32(_mm_loadu_si64(texels)));
#else
        using Whole = std::int32_t __attribute__((vector_size(16)));
        return __builtin_convertvector((Whole{texels[0], texels[1], texels[2], texels[3]}), Quad);
#endif
    }
}

}  // namespace voxcast::simd
