#pragma once

#include <algorithm>

#include "kernels/data/texture.h"

// How texels lie in host memory.
namespace voxcast {

/// Returns a texture's layout, with padding where a side is a multiple of 64. Without it, neighbouring rows
/// and planes would share a few of the cache's sets, and a ray would evict what the next ray needs.
inline kernels::TextureRef texelLayout(glm::ivec3 size, kernels::TexelType type) {
    constexpr int kRound = 64;
    const int rowPadding = size.x % kRound == 0 ? std::min(size.x / kRound, 9) : 0;
    return {.size = size,
            .type = type,
            .rowPadding = static_cast<std::uint8_t>(rowPadding),
            .planePadding = static_cast<std::uint8_t>(size.y % kRound == 0)};
}

/// Returns the bytes to allocate. Texels are read four bytes at a time, so a few spare bytes follow the last
/// 8- or 16-bit texel.
inline std::size_t storedBytes(const kernels::TextureRef& layout) {
    const std::size_t texelBytes = kernels::texelBytes(layout.type);
    return texelBytes * kernels::elementCount(layout.storedSize()) + (4 - texelBytes);
}

/// Calls `visitor` with the texels, as a pointer of their own type.
template <typename Visitor>
VOXCAST_HD auto visitTexels(const kernels::TextureRef& texture, const Visitor& visitor) {
    using enum kernels::TexelType;
    switch (texture.type) {
        case UInt8: return visitor(static_cast<const std::uint8_t*>(texture.texels));
        case UInt16: return visitor(static_cast<const std::uint16_t*>(texture.texels));
        case Float32: break;
    }
    return visitor(static_cast<const float*>(texture.texels));
}

}  // namespace voxcast
