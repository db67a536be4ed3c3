#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

namespace voxcast {

/// Returns the unsigned number that up to eight bytes hold.
inline std::uint64_t unsignedIn(std::span<const std::byte> bytes, std::endian order) {
    std::uint64_t number = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        const std::byte next = bytes[order == std::endian::big ? i : bytes.size() - 1 - i];
        number = number << 8 | std::to_integer<std::uint64_t>(next);
    }
    return number;
}

/// Turns values of 1, 2, 4 or 8 bytes each from `order` into this machine's.
void toNativeOrder(std::span<std::byte> values, std::size_t valueBytes, std::endian order);

}  // namespace voxcast
