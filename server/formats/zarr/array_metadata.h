#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/chunked/chunk_files.h"

namespace voxcast::zarr {

using chunked::Extents;

inline constexpr std::int64_t kMostChunkBytes = 2'000'000'000;

/// One step that turns a chunk's bytes into other bytes, such as a compressor.
struct Codec {
    enum class Kind { Blosc, Zstd, Deflate, Bzip2, Lz4, Xz, Crc32c, Shuffle };

    Kind kind = Kind::Blosc;
    std::string name;
    /// The size of an element, which only Shuffle uses.
    std::size_t elementBytes = 1;
};

/// Describes shards, which are files that hold several chunks and an index of them.
struct Sharding {
    /// How many chunks a file holds along each axis.
    Extents chunks;
    bool indexAtEnd = true;
    bool indexChecksum = false;
    std::endian indexByteOrder = std::endian::little;
};

/// Describes values that are stored in another type, as `(value - offset) * scale`.
struct Conversion {
    ScalarType storedType = ScalarType::UInt8;
    double scale = 1;
    double offset = 0;
};

/// The metadata of an array of version 2 or 3. No count or length that follows from it overflows.
struct ArrayMetadata {
    Extents shape;
    /// The shape of what is decoded as one piece. In a sharded array that is an inner chunk.
    Extents chunkShape;
    /// The axes as a chunk stores them, the slowest first.
    std::vector<std::size_t> axisOrder;
    std::optional<Sharding> sharding;

    /// The type after decoding, in which bool becomes uint8 and float16 becomes float32.
    ScalarType type = ScalarType::UInt8;
    std::size_t storedValueBytes = 1;
    std::endian byteOrder = std::endian::little;
    /// The value of missing chunks, as a `type` in this machine's byte order.
    alignas(8) std::array<std::byte, 8> fill{};
    /// Whether the fill value is given, and not merely null.
    bool statesFill = false;
    /// The writer's first step, before `delta` and the codecs.
    std::optional<Conversion> conversion;
    /// Whether each value is stored as its difference from the one before.
    bool delta = false;
    /// The codecs, in the order in which the writer applied them.
    std::vector<Codec> codecs;

    /// The names of the chunks' files, or of the shards'.
    chunked::FileNames files;

    [[nodiscard]] std::size_t chunkValues() const;
    /// Whether a chunk holds its values as they are, but perhaps for their byte order.
    [[nodiscard]] bool isPlain() const {
        return codecs.empty() && !delta && !conversion && storedValueBytes == byteSize(type);
    }
};

/// Reads a `.zarray`, or an array's `zarr.json`. Errors are in the name of `source`.
ArrayMetadata parseArrayMetadata(const Source& source, std::string_view document);

}  // namespace voxcast::zarr
