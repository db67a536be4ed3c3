#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

namespace voxcast {

inline constexpr std::size_t kMrcHeaderBytes = 1024;

enum class MrcMode : std::int32_t {
    Byte = 0,
    Int16 = 1,
    Float32 = 2,
    ComplexInt16 = 3,
    ComplexFloat32 = 4,
    UInt16 = 6,
    Float16 = 12,
    Rgb = 16,
    Nibble = 101,
};

/// What IMOD says of the conventions that it wrote a file with.
struct ImodFlags {
    bool signedBytes = false;
    bool standardOrigin = false;
};

/// The fields of an MRC header that the reader uses.
struct MrcHeader {
    std::endian byteOrder = std::endian::little;
    /// Whether the header has the "MAP" stamp, which came in 2000 along with the present place of `origin`.
    bool stamped = false;
    MrcMode mode = MrcMode::Byte;
    /// The counts of columns, rows and sections, their first indices, and their cell axes counted from 1.
    std::array<std::int32_t, 3> size{};
    std::array<std::int32_t, 3> start{};
    std::array<std::int32_t, 3> cellAxis{};
    /// The number of intervals along each of the cell's axes.
    std::array<std::int32_t, 3> intervals{};
    std::array<float, 3> cellLengths{};
    std::array<float, 3> cellAngles{};
    std::array<float, 3> origin{};
    float minimum = 0;
    float maximum = 0;
    std::int32_t spaceGroup = 0;
    std::int32_t extendedBytes = 0;
    std::optional<ImodFlags> imod;

    /// Returns whether the sizes are positive and the mode is known.
    [[nodiscard]] bool plausible() const;
};

/// Reads `head` in the byte order that makes more sense. Whatever lies past its end is zero.
MrcHeader parseMrcHeader(std::string_view head);

}  // namespace voxcast
