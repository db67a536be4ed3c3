#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "formats/io/byte_stream.h"
#include "formats/reader/format.h"

namespace voxcast {

/// Leaves room to add offsets without overflow.
inline constexpr std::int64_t kMostBlockBytes = std::int64_t{1} << 60;
inline constexpr std::int64_t kLongestAxis = std::numeric_limits<int>::max();

enum class Encoding { Raw, Gzip, Bzip2, Ascii, Hex };

enum class AxisRole { Space, Channel, Time };

struct Axis {
    AxisRole role = AxisRole::Space;
    std::int64_t size = 1;
};

/// One file's share of a block.
struct BlockPiece {
    PinnedFile file;
    /// Where the encoded data starts in the file.
    std::uint64_t offset = 0;
    /// Decoded bytes that come before the first value.
    std::uint64_t skip = 0;
};

/// A step between what a block's encoding yields and its values.
struct Packing {
    ScalarType storedType = ScalarType::UInt8;
    /// The fewest bytes that the encoding must yield for each piece.
    std::uint64_t storedBytes = 0;
    std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream> stored)> unpack;
};

/// An array of numbers in one or more files: what follows the header in most volume formats.
struct VoxelBlock {
    /// The fastest first. Up to three are Space: x, y and z in that order. Several Channel axes, or
    /// several Time axes, count as one whose first is the fastest.
    std::vector<Axis> axes;
    ScalarType type = ScalarType::UInt8;
    std::endian byteOrder = std::endian::little;
    Encoding encoding = Encoding::Raw;
    /// In order, and each with the same number of values.
    std::vector<BlockPiece> pieces;
    std::optional<Packing> packing;
    /// Whether anything that follows the values is suspect.
    bool endsFile = true;
};

/// Returns the type that the block's encoding yields, before any packing is undone.
ScalarType storedType(const VoxelBlock& block);

/// The product of the sizes of the axes that have `role`. Check them first, as bytesPerPiece() does.
std::int64_t countAlong(const std::vector<Axis>& axes, AxisRole role);

/// Makes a block of one piece, whose axes and byte order are set, one of 16-bit floats. They read as 32-bit.
void storeAsHalves(const Source& source, VoxelBlock& block);

/// Red, green, blue and alpha where the fastest axis holds three or four bytes; otherwise none.
std::vector<ChannelLabel> colorsOfBytes(const VoxelBlock& block);

/// The decoded length of each piece. Throws if the sizes are impossible or do not divide evenly.
std::uint64_t bytesPerPiece(const Source& source, const VoxelBlock& block, std::size_t pieceCount);

/// Decodes `file` from `offset` as `block` is encoded.
std::unique_ptr<ByteStream> decodedStream(const VoxelBlock& block, const InputFile& file,
                                          std::uint64_t offset);

/// The decoded bytes between `offset` and the last `bytes` of a file, for headers that put the values there.
std::uint64_t bytesBeforeLast(const VoxelBlock& block, const InputFile& file, std::uint64_t offset,
                              std::uint64_t bytes);

}  // namespace voxcast
