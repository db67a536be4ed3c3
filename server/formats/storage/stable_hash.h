#pragma once

#include <cstdint>
#include <string_view>

namespace voxcast {

/// Returns the FNV-1a hash. Unlike std::hash it is the same in every build, so ids and names on disk may hold
/// it.
inline std::uint64_t stableHash(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const unsigned char byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
    return hash;
}

}  // namespace voxcast
