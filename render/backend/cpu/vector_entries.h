#pragma once

#include "kernels/sampling/sampling.h"
#include "render/backend/cpu/simd.h"

namespace voxcast {
// As in vector_sampler.h, each instruction set gets its own copy.
namespace {

#ifdef __AVX2__

/// Does what kernels::PackedEntries does, eight values at a time. It unpacks them at once, into an array for
/// each member.
template <int N>
class UnpackedEntries {
public:
    UnpackedEntries(const kernels::TransferTable& table, const float (&keys)[N], bool mayBeNan) {
        for (int first = 0; first < N; first += simd::kCount) {
            const auto some = simd::load<simd::Floats>(keys + first);
            const simd::Floats fractions = simd::clamped((some - table.origin) * table.fractionPerKey, 0, 1);
            simd::Ints indices = simd::truncated(fractions * static_cast<float>(table.intervals) + 0.5F) + 1;
            if (mayBeNan) indices &= some == some;  // NOLINT(misc-redundant-expression): false for NaN.
            simd::store(indices_ + first, indices);
        }
        for (int first = 0; first < N; first += simd::kCount) unpack(table.entries, first);
    }

    [[nodiscard]] glm::vec3 color(int k) const { return {members_[0][k], members_[1][k], members_[2][k]}; }
    [[nodiscard]] float extinction(int k) const { return members_[3][k]; }

private:
    /// Transposes eight entries of four half floats each.
    void unpack(const kernels::TransferEntry* entries, int first) {
        const auto pairFrom = [&](int k) {
            return _mm_unpacklo_epi16(_mm_loadu_si64(entries + indices_[first + k]),
                                      _mm_loadu_si64(entries + indices_[first + k + 1]));
        };
        const __m128i pairs[] = {pairFrom(0), pairFrom(2), pairFrom(4), pairFrom(6)};
        const auto storeTwo = [&](int member, __m128i firstFour, __m128i lastFour) {
            simd::store(&members_[member][first], _mm256_cvtph_ps(_mm_unpacklo_epi64(firstFour, lastFour)));
            simd::store(&members_[member + 1][first],
                        _mm256_cvtph_ps(_mm_unpackhi_epi64(firstFour, lastFour)));
        };
        storeTwo(0, _mm_unpacklo_epi32(pairs[0], pairs[1]), _mm_unpacklo_epi32(pairs[2], pairs[3]));
        storeTwo(2, _mm_unpackhi_epi32(pairs[0], pairs[1]), _mm_unpackhi_epi32(pairs[2], pairs[3]));
    }

    alignas(simd::Ints) unsigned indices_[N];
    alignas(simd::Floats) float members_[4][N];
};

template <int N>
using VectorEntries =
    std::conditional_t<N % simd::kCount == 0, UnpackedEntries<N>, kernels::PackedEntries<N>>;

#else

template <int N>
using VectorEntries = kernels::PackedEntries<N>;

#endif

}  // namespace
}  // namespace voxcast
