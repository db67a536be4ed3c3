#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"
#include "render/volume/scalar_type.h"

namespace voxcast::zarr {

/// A number for each of an array's axes, the slowest first.
using Extents = std::vector<std::int64_t>;

/// A step from bytes to bytes.
struct Codec {
    enum class Kind { Blosc, Zstd, Deflate, Bzip2, Lz4, Xz, Crc32c, Shuffle };

    Kind kind = Kind::Blosc;
    std::string name;
    /// For Shuffle.
    std::size_t elementBytes = 1;
};

/// Several chunks in one file, with an index of them.
struct Sharding {
    /// How many chunks a file holds along each axis.
    Extents chunks;
    bool indexAtEnd = true;
    bool indexChecksum = false;
    std::endian indexByteOrder = std::endian::little;
};

/// An array of version 2 or 3. No count or length that follows from it overflows.
struct ArrayMetadata {
    Extents shape;
    /// Of what is decoded as one: in a sharded array, the inner chunks.
    Extents chunkShape;
    /// The axes as a chunk stores them, the slowest first.
    std::vector<std::size_t> axisOrder;
    std::optional<Sharding> sharding;

    /// As decoded: bool becomes uint8, and float16 float32.
    ScalarType type = ScalarType::UInt8;
    std::size_t storedValueBytes = 1;
    std::endian byteOrder = std::endian::little;
    /// A value of `type`, in this machine's byte order.
    std::array<std::byte, 8> fill{};
    /// Whether each value is stored as its difference from the one before.
    bool delta = false;
    /// In the order that the writer applied them.
    std::vector<Codec> codecs;

    /// A file is named by this and its indices, all joined by `separator`.
    std::string keyPrefix;
    char separator = '.';

    [[nodiscard]] std::size_t chunkValues() const;
    /// Of the chunk, or the shard, at `position` in their grid.
    [[nodiscard]] std::string fileName(const Extents& position) const;
};

/// Reads a `.zarray`, or an array's `zarr.json`. Errors are in the name of `source`.
ArrayMetadata parseArrayMetadata(const Source& source, std::string_view document);

}  // namespace voxcast::zarr
