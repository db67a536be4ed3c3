#pragma once

#include <bit>
#include <limits>

#include "kernels/sampling/sampling.h"
#include "kernels/sampling/software_sampler.h"
#include "render/backend/cpu/simd.h"
#include "render/backend/cpu/texel_layout.h"
#include "render/backend/cpu/vector_entries.h"

namespace voxcast {
// The unnamed namespace gives each instruction set its own copy of the sampler, and of every tracer that is
// instantiated with it. The linker therefore cannot mix them up.
namespace {

/// The CPU's Sampler, which stands in for a texture unit. It reads texels laid out by texelLayout().
class VectorSampler {
public:
    static constexpr bool kInLockstep = false;
    /// A core has no other threads to hide its waits for memory, so its runs are longer than a GPU's.
    static constexpr int kLitRun = 8;
    static constexpr int kUnlitRun = 32;
    static constexpr int kMixedRun = 8;
    static constexpr kernels::Spline kSpline = kernels::Spline::Exact;
    template <int N>
    using Entries = VectorEntries<N>;

    __attribute__((noinline, flatten)) static float sample(const kernels::TextureRef& texture, glm::vec3 at) {
        if (!texture.linear) return nearest(texture, at);
        return visitTexels(texture, [&](const auto* texels) {
            return kernels::sampleLinear<kernels::Addressing::Clamp>(texels, texture.size,
                                                                     texture.storedSize(), at);
        });
    }

    static float fetch(const kernels::TextureRef& texture, glm::ivec3 texel) {
        for (int axis = 0; axis < 3; ++axis)
            texel[axis] = kernels::clamped(texel[axis], 0, texture.size[axis] - 1);
        const std::size_t index = kernels::linearIndex(texel, texture.storedSize());
        return visitTexels(texture, [&](const auto* texels) -> float { return texels[index]; });
    }

    template <int N, typename AnySlot = kernels::NoSlot>
    static void samplesAlong(const kernels::TextureRef& texture, const kernels::Ray& ray, const float (&t)[N],
                             float (&values)[N], AnySlot slot = {}) {
        if constexpr (N % simd::kCount == 0) {
            if (texture.linear) return blendAlong(texture, ray, t, values, slot);
        }
        for (int k = 0; k < N; ++k) values[k] = sample(texture, kernels::inSlot(ray.at(t[k]), slot));
    }

    static float spline(const kernels::TextureRef& texture, glm::vec3 at) {
        if (!hasRoomAround(texture, at))
            return kernels::interpolate<VectorSampler>(texture, at, true, kernels::Addressing::Clamp);
        const glm::ivec3 first(at - 0.5F);
        const glm::vec3 t = at - 0.5F - glm::vec3(first);
        const glm::vec4 down = kernels::splineWeights(t.y);
        const glm::vec4 deep = kernels::splineWeights(t.z);
        const glm::ivec3 stored = texture.storedSize();
        return visitTexels(texture, [&](const auto* texels) {
            const auto* corner = texels + kernels::linearIndex(first - 1, stored);
            simd::Quad sum{};
            for (int z = 0; z < 4; ++z) {
                for (int y = 0; y < 4; ++y)
                    sum += simd::loadQuad(corner + (std::ptrdiff_t{z} * stored.y + y) * stored.x) *
                           (down[y] * deep[z]);
            }
            return glm::dot(kernels::splineWeights(t.x), glm::vec4(sum[0], sum[1], sum[2], sum[3]));
        });
    }

    static float occlusion(const kernels::OcclusionGrid& grid, int level, glm::vec3 at) {
        const glm::ivec3 size = grid.sizeOf(level);
        return kernels::sampleLinear<kernels::Addressing::Clamp>(grid.depths + grid.indexOf(level, {0, 0, 0}),
                                                                 size, {grid.pitch, size.y, size.z}, at);
    }

    /// Computes all three differences at once: the six samples share their weights, and their texels lie in
    /// twelve short rows. GCC's `flatten` would leave this as a call, which slows lit views.
    static VOXCAST_HD glm::vec3 differences(const kernels::TextureRef& texture, glm::vec3 at) {
        if (!texture.linear || !hasRoomAround(texture, at))
            return kernels::sampledDifferences<VectorSampler>(texture, at);
        const glm::vec3 index = at - 0.5F;
        const glm::ivec3 first(index);
        const glm::vec3 weight = index - glm::vec3(first);
        const glm::ivec3 stored = texture.storedSize();
        return visitTexels(texture, [&](const auto* texels) __attribute__((always_inline)) {
            const auto* corner = texels + kernels::linearIndex(first, stored) - 1;
            const auto row = [&](std::ptrdiff_t y, std::ptrdiff_t z) {
                return simd::loadQuad(corner + (z * stored.y + y) * stored.x);
            };
            const auto across = [&](const auto& of) {
                using kernels::lerp;
                return lerp(lerp(of(0, 0), of(1, 0), weight.y), lerp(of(0, 1), of(1, 1), weight.y), weight.z);
            };
            const simd::Quad alongX = across(row);
            const simd::Quad alongY = across([&](int y, int z) { return row(y + 1, z) - row(y - 1, z); });
            const simd::Quad alongZ = across([&](int y, int z) { return row(y, z + 1) - row(y, z - 1); });
            return kernels::lerp(glm::vec3(alongX[2] - alongX[0], alongY[1], alongZ[1]),
                                 glm::vec3(alongX[3] - alongX[1], alongY[2], alongZ[2]), weight.x);
        });
    }

private:
    using Floats = simd::Floats;
    using Ints = simd::Ints;
    /// The texels loaded for a run. Each sample needs two neighbouring texels from each of four rows r. Two
    /// integers fit in words[r]; two floats take words[r] and words[r + 4].
    template <typename Texel, int N>
    using Words = std::int32_t[std::is_integral_v<Texel> ? 4 : 8][N];
    static_assert(std::endian::native == std::endian::little);

    /// For each axis and sample, this holds the lower of two neighbouring texels and the weight of the upper.
    /// At the far face the weight is 1, so the upper texel is always at the same offset from the lower.
    template <int N>
    struct Taps {
        alignas(Ints) int first[3][N];
        alignas(Floats) float weight[3][N];
    };

    static float nearest(const kernels::TextureRef& texture, glm::vec3 at) {
        const auto index = [](float x) { return static_cast<int>(kernels::clamped(x, 0.0F, 1e9F)); };
        return fetch(texture, {index(at.x), index(at.y), index(at.z)});
    }

    /// Whether the 64 texels nearest to a point all lie in the texture.
    static bool hasRoomAround(const kernels::TextureRef& texture, glm::vec3 at) {
        const glm::vec3 index = at - 0.5F;
        const glm::vec3 end(texture.size - 2);
        return index.x >= 1 && index.y >= 1 && index.z >= 1 && index.x < end.x && index.y < end.y &&
               index.z < end.z;
    }

    /// The work is split into three short loops, so that the processor has many loads under way at once.
    template <int N>
    __attribute__((noinline, flatten)) static void blendAlong(const kernels::TextureRef& texture,
                                                              const kernels::Ray& ray, const float (&t)[N],
                                                              float (&values)[N], auto slot) {
        Taps<N> taps;
        findTaps(texture.size, ray, t, slot, taps);
        visitTexels(texture, [&]<typename Texel>(const Texel* texels) {
            alignas(Ints) Words<Texel, N> words;
            loadWords(texels, texture, taps, words);
            for (int i = 0; i < N; i += simd::kCount) simd::store(values + i, blend<Texel>(words, taps, i));
        });
    }

    template <int N>
    static void findTaps(glm::ivec3 size, const kernels::Ray& ray, const float (&ts)[N], auto slot,
                         Taps<N>& taps) {
        for (int i = 0; i < N; i += simd::kCount) {
            const auto t = simd::load<Floats>(ts + i);
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; ++axis) {
                const Floats along = (ray.origin[axis] - 0.5F) + ray.direction[axis] * t;
                const Floats index =
                    simd::clamped(axis == 2 ? slot(along) : along, 0, static_cast<float>(size[axis] - 1));
                const Ints below = simd::truncated(index);
                const Ints last = Ints{} + (size[axis] > 1 ? size[axis] - 2 : 0);
                const Ints lower = below < last ? below : last;
                simd::store(&taps.first[axis][i], lower);
                simd::store(&taps.weight[axis][i], index - simd::toFloats(lower));
            }
        }
    }

    /// Loads a run's texels one word at a time. Unlike gathers, such loads exist in every instruction set and
    /// take any index.
    template <typename Texel, int N>
    static void loadWords(const Texel* texels, const kernels::TextureRef& texture, const Taps<N>& taps,
                          Words<Texel, N>& words) {
        const glm::ivec3 stored = texture.storedSize();
        const std::size_t row = stored.x;
        const std::size_t plane = row * stored.y;
        const std::size_t nextColumn = texture.size.x > 1 ? 1 : 0;
        const std::size_t nextRow = texture.size.y > 1 ? row : 0;
        const std::size_t nextPlane = texture.size.z > 1 ? plane : 0;
        const Texel* const rows[4] = {texels, texels + nextRow, texels + nextPlane,
                                      texels + nextPlane + nextRow};
        const auto loadRows = [&](int i, std::size_t index) {
            for (int r = 0; r < 4; ++r) {
                words[r][i] = simd::load<std::int32_t>(rows[r] + index);
                if constexpr (!std::is_integral_v<Texel>)
                    words[4 + r][i] = simd::load<std::int32_t>(rows[r] + index + nextColumn);
            }
        };
        if (plane * stored.z > std::numeric_limits<int>::max()) {
            for (int i = 0; i < N; ++i)
                loadRows(i, taps.first[0][i] + taps.first[1][i] * row + taps.first[2][i] * plane);
            return;
        }
        alignas(Ints) unsigned indices[N];
        for (int i = 0; i < N; i += simd::kCount) {
            const auto along = [&](int axis) { return simd::load<Ints>(&taps.first[axis][i]); };
            simd::store(indices + i,
                        along(0) + along(1) * static_cast<int>(row) + along(2) * static_cast<int>(plane));
        }
#pragma GCC unroll 4
        for (int i = 0; i < N; ++i) loadRows(i, indices[i]);
    }

    /// Interpolates one vector of samples, starting at sample `i`.
    template <typename Texel, int N>
    static Floats blend(const Words<Texel, N>& words, const Taps<N>& taps, int i) {
        constexpr bool kWhole = std::is_integral_v<Texel>;
        const auto mix = [&](Floats from, Floats to, int axis) {
            const auto weight = simd::load<Floats>(&taps.weight[axis][i]);
            const Floats mixed = from + (to - from) * weight;
            // At the far face the weight is 1, and a NaN or huge value in `from` must not affect the result.
            return kWhole ? mixed : (weight < 1 ? mixed : to);
        };
        const auto alongX = [&](int r) {
            if constexpr (kWhole) {
                constexpr int kBits = 8 * sizeof(Texel);
                constexpr int kMask = (1 << kBits) - 1;
                const auto pairs = simd::load<Ints>(&words[r][i]);
                return mix(simd::toFloats(pairs & kMask), simd::toFloats(pairs >> kBits & kMask), 0);
            } else {
                return mix(simd::load<Floats>(&words[r][i]), simd::load<Floats>(&words[4 + r][i]), 0);
            }
        };
        return mix(mix(alongX(0), alongX(1), 1), mix(alongX(2), alongX(3), 1), 2);
    }
};

}  // namespace
}  // namespace voxcast
