#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "formats/io/byte_order.h"

namespace voxcast {

/// Bytes of a file that hold fields at known offsets. A field past their end reads as zero or as empty, as it
/// should where an older version of a structure is shorter.
struct Record {
    std::string bytes;
    std::endian order = std::endian::little;

    [[nodiscard]] std::string_view part(std::uint64_t offset, std::uint64_t length) const {
        return std::string_view(bytes).substr(std::min<std::uint64_t>(offset, bytes.size()), length);
    }

    [[nodiscard]] std::uint64_t unsignedAt(std::uint64_t offset, std::size_t length = 4) const {
        const std::string_view field = part(offset, length);
        return field.size() == length ? unsignedIn(std::as_bytes(std::span(field)), order) : 0;
    }

    [[nodiscard]] std::int64_t int32At(std::uint64_t offset) const {
        return static_cast<std::int32_t>(unsignedAt(offset));
    }

    [[nodiscard]] double doubleAt(std::uint64_t offset) const {
        return std::bit_cast<double>(unsignedAt(offset, sizeof(double)));
    }

    /// Returns the first of two 32-bit integers divided by the second, or 0 if that is 0.
    [[nodiscard]] double ratioAt(std::uint64_t offset) const {
        const auto denominator = static_cast<double>(int32At(offset + 4));
        return denominator == 0 ? 0 : static_cast<double>(int32At(offset)) / denominator;
    }

    /// Returns text up to its first NUL.
    [[nodiscard]] std::string text(std::uint64_t offset = 0,
                                   std::uint64_t longest = std::string::npos) const {
        const std::string_view field = part(offset, longest);
        return std::string(field.substr(0, field.find('\0')));
    }
};

}  // namespace voxcast
