#pragma once

#include "kernels/data/texture.h"

// Samplers that use the GPU's texture units. Only .cu files may include this.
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
};

/// A Sampler (see sampling.h) that fetches through `Unit`, which is TextureUnit or a wrapper that counts.
template <typename Unit>
struct SamplerOver {
    static constexpr int kSamplesInFlight = 4;

    static VOXCAST_HD float sample(const TextureRef& texture, glm::vec3 at) {
        return Unit::template read<float>(texture.object, at) * texture.fullScale + texture.base;
    }

    static VOXCAST_HD float fetch(const TextureRef& texture, glm::ivec3 texel) {
        return Unit::template read<float>(texture.nearestObject, glm::vec3(texel) + 0.5F) *
                   texture.fullScale +
               texture.base;
    }
};

/// A Sampler that also reads a texture's stored gradients.
template <typename Unit>
struct GradientSamplerOver : SamplerOver<Unit> {
    static VOXCAST_HD glm::vec3 storedDifferences(const TextureRef& texture, glm::vec3 at) {
        const auto stored = Unit::template read<float4>(texture.gradients, at + 1.0F);
        return {stored.x, stored.y, stored.z};
    }
};

/// The Sampler that the GPU's kernels ordinarily use.
using HardwareSampler = SamplerOver<TextureUnit>;

}  // namespace voxcast::kernels
