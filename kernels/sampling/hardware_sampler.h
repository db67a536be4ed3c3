#pragma once

#include "kernels/sampling/sampling.h"

// The sampler that uses the GPU's texture units. Only .cu files may include this.
namespace voxcast::kernels {

/// Makes one fetch from a CUDA texture object.
struct TextureUnit {
    template <typename Texel>
    static VOXCAST_HD Texel read(unsigned long long object, glm::vec3 at) {
#ifdef __CUDA_ARCH__
        return tex3D<Texel>(object, at.x, at.y, at.z);
#else
        __builtin_unreachable();
#endif
    }

    static VOXCAST_HD float read(unsigned long long object, float x, float y) {
#ifdef __CUDA_ARCH__
        return tex2D<float>(object, x, y);
#else
        __builtin_unreachable();
#endif
    }
};

/// A Sampler (see sampling.h) that fetches through `Unit`, which is TextureUnit or a wrapper that counts.
template <typename Unit>
struct SamplerOver {
    static constexpr bool kInLockstep = true;
    /// Longer runs take more registers than their overlap is worth.
    static constexpr int kLitRun = 3;
    static constexpr int kUnlitRun = 3;
    static constexpr int kMixedRun = 4;
    static constexpr Spline kSpline = Spline::Filtered;
    template <int N>
    using Entries = PackedEntries<N>;

    static VOXCAST_HD float sample(const TextureRef& texture, glm::vec3 at) {
        return Unit::template read<float>(texture.object, at) * texture.fullScale + texture.base;
    }

    template <int N, typename AnySlot = NoSlot>
    static VOXCAST_HD void samplesAlong(const TextureRef& texture, const Ray& ray, const float (&t)[N],
                                        float (&values)[N], AnySlot slot = {}) {
        VOXCAST_UNROLL
        for (int k = 0; k < N; ++k) values[k] = sample(texture, inSlot(ray.at(t[k]), slot));
    }

    static VOXCAST_HD float fetch(const TextureRef& texture, glm::ivec3 texel) {
        return Unit::template read<float>(texture.nearestObject, glm::vec3(texel) + 0.5F) *
                   texture.fullScale +
               texture.base;
    }

    /// The two middle weights along an axis are both positive, so the filter can blend their texels. That
    /// leaves 27 fetches of the 64.
    static VOXCAST_HD float spline(const TextureRef& texture, glm::vec3 at) {
        glm::vec3 places[3];
        glm::vec3 weights[3];
        VOXCAST_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float centre = std::floor(at[axis] - 0.5F) + 0.5F;
            const glm::vec4 four = splineWeights(at[axis] - centre);
            weights[axis] = {four.x, four.y + four.z, four.w};
            const float middle = four.z * reciprocal(weights[axis].y);
            // The texture may be an atlas, where `centre` counts a slot's planes too.
            places[axis] = {centre - 1, axis == 2 ? Slot{centre}(middle) : centre + middle, centre + 2};
        }
        const auto sumAlong = [&](int axis, const auto& valueAt) {
            return weights[axis].x * valueAt(places[axis].x) + weights[axis].y * valueAt(places[axis].y) +
                   weights[axis].z * valueAt(places[axis].z);
        };
        const float sum = sumAlong(2, [&](float z) {
            return sumAlong(1, [&](float y) {
                return sumAlong(
                    0, [&](float x) { return Unit::template read<float>(texture.object, {x, y, z}); });
            });
        });
        return sum * texture.fullScale + texture.base;
    }

    static VOXCAST_HD glm::vec3 differences(const TextureRef& texture, glm::vec3 at) {
        return sampledDifferences<SamplerOver>(texture, at);
    }

    /// `at` counts the border too.
    static VOXCAST_HD glm::vec3 storedDifferences(const TextureRef& texture, glm::vec3 at) {
        const auto stored = Unit::template read<float4>(texture.gradients, at);
        return {stored.x, stored.y, stored.z};
    }

    /// The grid is a 2D texture, since freeing a 3D one would stall every lane each time that a cut moves.
    static VOXCAST_HD float occlusion(const OcclusionGrid& grid, int level, glm::vec3 at) {
        const glm::vec3 size(grid.sizeOf(level));
        const float depth = clamped(at.z - 0.5F, 0.0F, size.z - 1);
        const float plane = static_cast<float>(roundedDown(depth));
        const float x = lesser(at.x, size.x - 0.5F);
        const float y =
            clamped(at.y, 0.5F, size.y - 0.5F) + (plane * size.y + static_cast<float>(grid.firstRows[level]));
        return lerp(TextureUnit::read(grid.object, x, y), TextureUnit::read(grid.object, x, y + size.y),
                    depth - plane);
    }
};

/// The Sampler that the GPU's kernels ordinarily use.
using HardwareSampler = SamplerOver<TextureUnit>;

}  // namespace voxcast::kernels
