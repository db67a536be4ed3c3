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

/// This limit leaves room to add offsets without overflow.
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
    /// How many decoded bytes come before the first value.
    std::uint64_t skip = 0;
};

/// A further step that turns what a block's encoding yields into its values, such as widening half floats.
struct Packing {
    ScalarType storedType = ScalarType::UInt8;
    /// The fewest bytes that the encoding must yield for each piece.
    std::uint64_t storedBytes = 0;
    std::function<std::unique_ptr<ByteStream>(std::unique_ptr<ByteStream> stored)> unpack;
};

/// An array of numbers in one or more files: what follows the header in most volume formats.
struct VoxelBlock {
    /// The axes, the fastest first. Up to three are Space: x, y and z in that order. Several Channel axes, or
    /// several Time axes, count as one axis in which the first varies fastest.
    std::vector<Axis> axes;
    ScalarType type = ScalarType::UInt8;
    std::endian byteOrder = std::endian::little;
    Encoding encoding = Encoding::Raw;
    /// The pieces are in order, and each holds the same number of values.
    std::vector<BlockPiece> pieces;
    std::optional<Packing> packing;
    /// Whether the values should end the file, so that any bytes after them earn a warning.
    bool endsFile = true;
};

/// Returns the type that the block's encoding yields, before any packing is undone.
ScalarType storedType(const VoxelBlock& block);

/// Returns the product of the sizes of the axes that have `role`. The sizes must have been checked, as by
/// bytesPerPiece().
std::int64_t countAlong(const std::vector<Axis>& axes, AxisRole role);

/// Declares that a block stores 16-bit floats, which then read as 32-bit floats. The block must have one
/// piece, and its axes and byte order must be set.
void storeAsHalves(const Source& source, VoxelBlock& block);

/// Returns labels for red, green, blue and alpha if the fastest axis holds three or four channels of bytes,
/// and otherwise none.
std::vector<ChannelLabel> colorsOfBytes(const VoxelBlock& block);

/// Returns the decoded length of each piece. Throws if the sizes are impossible or do not divide evenly.
std::uint64_t bytesPerPiece(const Source& source, const VoxelBlock& block, std::size_t pieceCount);

/// Decodes `file` from `offset` with the encoding of `block`.
std::unique_ptr<ByteStream> decodedStream(const VoxelBlock& block, const InputFile& file,
                                          std::uint64_t offset);

/// Returns how many decoded bytes lie between `offset` and the last `bytes` of a file. Some headers say only
/// that the values end the file.
std::uint64_t bytesBeforeLast(const VoxelBlock& block, const InputFile& file, std::uint64_t offset,
                              std::uint64_t bytes);

}  // namespace voxcast
