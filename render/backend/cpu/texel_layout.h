#pragma once

#include <algorithm>

#include "kernels/data/texture.h"

// How texels lie in host memory.
namespace voxcast {

/// Rows and planes are padded where their size is a round number. Texels above one another would else share
/// a few of the cache's sets, and a ray would evict what its neighbour needs.
inline kernels::TextureRef texelLayout(glm::ivec3 size, kernels::TexelType type) {
    constexpr int kRound = 64;
    const int rowPadding = size.x % kRound == 0 ? std::min(size.x / kRound, 9) : 0;
    return {.size = size,
            .type = type,
            .rowPadding = static_cast<std::uint8_t>(rowPadding),
            .planePadding = static_cast<std::uint8_t>(size.y % kRound == 0)};
}

/// Narrow texels are read four bytes at a time, so there is room for that after the last.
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
