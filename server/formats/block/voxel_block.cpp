#include "formats/block/voxel_block.h"

#include <algorithm>
#include <limits>
#include <utility>

#include <glm/gtc/packing.hpp>

#include "formats/block/voxel_block_reader.h"
#include "formats/io/converted_stream.h"
#include "formats/io/decompress.h"

namespace voxcast {
namespace {

/// Leaves room to add offsets without overflow.
constexpr std::int64_t kMostBytes = std::int64_t{1} << 60;
constexpr std::int64_t kLongestAxis = std::numeric_limits<int>::max();

ScalarType storedType(const VoxelBlock& block) {
    return block.packing ? block.packing->storedType : block.type;
}

/// The fewest bytes of file that can decode to `bytes`.
std::uint64_t leastStoredBytes(const VoxelBlock& block, std::uint64_t bytes) {
    // At best a block of 46 MB comes from some 20 bytes.
    constexpr std::uint64_t kBestBzip2Ratio = 2'400'000;
    switch (block.encoding) {
        case Encoding::Gzip: return bytes / decompress::kBestDeflateRatio + 1;
        case Encoding::Bzip2: return bytes / kBestBzip2Ratio + 1;
        case Encoding::Ascii: return bytes / byteSize(storedType(block)) * 2 - 1;
        case Encoding::Hex: return bytes * 2;
        case Encoding::Raw: break;
    }
    return bytes;
}

/// Returns the number of bytes known to lie unused at the piece's end.
std::uint64_t checkLength(const VoxelBlock& block, const BlockPiece& piece, std::uint64_t bytes) {
    const Source& source = piece.file.source;
    if (piece.skip > kMostBytes) source.reject("its data cannot start at byte {}", piece.skip);
    const std::uint64_t stored = piece.file.stamp.size - std::min(piece.offset, piece.file.stamp.size);
    const std::uint64_t least = leastStoredBytes(block, piece.skip + bytes);
    if (block.encoding != Encoding::Raw) {
        if (stored >= least) return 0;
        source.reject("is truncated: its {} bytes of data cannot hold the {} that the header describes",
                      stored, bytes);
    }
    if (stored >= least) return stored - least;
    source.reject("is truncated: it has {} bytes of voxels where the header describes {}",
                  stored - std::min(piece.skip, stored), bytes);
}

float fromHalf(std::uint16_t half) {
    return glm::unpackHalf1x16(half);
}

float fromSwappedHalf(std::uint16_t half) {
    return fromHalf(__builtin_bswap16(half));
}

Index3 spatialSize(const VoxelBlock& block) {
    Index3 size{1, 1, 1};
    std::size_t next = 0;
    for (const Axis& axis : block.axes) {
        if (axis.role == AxisRole::Space) size.at(next++) = axis.size;
    }
    return size;
}

}  // namespace

std::int64_t countAlong(const std::vector<Axis>& axes, AxisRole role) {
    std::int64_t count = 1;
    for (const Axis& axis : axes) count *= axis.role == role ? axis.size : 1;
    return count;
}

void storeAsHalves(const Source& source, VoxelBlock& block) {
    block.type = ScalarType::Float32;
    const bool swapped = std::exchange(block.byteOrder, std::endian::native) != std::endian::native;
    const auto widen = [swapped](std::unique_ptr<ByteStream> halves) -> std::unique_ptr<ByteStream> {
        if (swapped)
            return std::make_unique<ConvertedStream<std::uint16_t, float, fromSwappedHalf>>(
                std::move(halves));
        return std::make_unique<ConvertedStream<std::uint16_t, float, fromHalf>>(std::move(halves));
    };
    block.packing = {ScalarType::UInt16, bytesPerPiece(source, block, 1) / 2, widen};
}

std::vector<ChannelLabel> colorsOfBytes(const VoxelBlock& block) {
    const auto [role, size] = block.axes.front();
    if (block.type != ScalarType::UInt8 || role != AxisRole::Channel || size < 3 || size > 4) return {};
    return colorChannelLabels(size);
}

std::uint64_t bytesPerPiece(const Source& source, const VoxelBlock& block, std::size_t pieceCount) {
    const auto valueBytes = static_cast<std::int64_t>(byteSize(block.type));
    std::int64_t values = 1;
    for (const Axis& axis : block.axes) {
        if (axis.size < 1 || axis.size > kLongestAxis)
            source.reject("an axis cannot have size {}", axis.size);
        if (axis.size > kMostBytes / valueBytes / values) {
            source.reject("its sizes describe more data than any file can hold");
        }
        values *= axis.size;
    }
    if (pieceCount == 0 || values % pieceCount != 0) {
        source.reject("its {} values cannot be shared evenly among {} data files", values, pieceCount);
    }
    return values / pieceCount * valueBytes;
}

std::unique_ptr<ByteStream> decodedStream(const VoxelBlock& block, const InputFile& file,
                                          std::uint64_t offset) {
    switch (block.encoding) {
        case Encoding::Gzip: return gzipStream(file, offset);
        case Encoding::Bzip2: return bzip2Stream(file, offset);
        case Encoding::Ascii: return asciiStream(file, offset, storedType(block));
        case Encoding::Hex: return hexStream(file, offset);
        case Encoding::Raw: break;
    }
    return std::make_unique<FileStream>(file, offset);
}

std::uint64_t bytesBeforeLast(const VoxelBlock& block, const InputFile& file, std::uint64_t offset,
                              std::uint64_t bytes) {
    constexpr std::uint64_t kLongestPreamble = 64 << 20;
    const std::uint64_t limit = block.encoding == Encoding::Raw ? file.size() + 1 : bytes + kLongestPreamble;
    const std::uint64_t length = decodedStream(block, file, offset)->skip(limit);
    if (length == limit) file.source().reject("holds far more data than its header describes");
    if (length < bytes) file.source().reject("is truncated: it has {} of {} bytes of voxels", length, bytes);
    return length - bytes;
}

OpenedVolume openVoxelBlock(const PinnedFile& headerFile, VolumeHeader header, const glm::dmat4& indexToWorld,
                            VoxelBlock block) {
    const Source& source = headerFile.source;
    const std::uint64_t pieceBytes = bytesPerPiece(source, block, block.pieces.size());
    std::vector<PinnedFile> files{headerFile};
    std::uint64_t unused = 0;
    for (const BlockPiece& piece : block.pieces) {
        unused += checkLength(block, piece, block.packing ? block.packing->storedBytes : pieceBytes);
        if (piece.file.source.path() != source.path()) files.push_back(piece.file);
    }
    if (unused > 0 && block.endsFile) {
        header.warnings.push_back(
            fmt::format("{} bytes after the voxels are ignored: check the header's sizes and type", unused));
    }

    header.channels = checkedChannels(source, countAlong(block.axes, AxisRole::Channel));
    const std::int64_t timepoints = countAlong(block.axes, AxisRole::Time);
    if (timepoints > kLongestAxis) source.fail(ErrorKind::Unsupported, "has {} time points", timepoints);
    header.levels = {{spatialSize(block), indexToWorld}};
    header.timepoints = static_cast<int>(timepoints);
    header.type = block.type;
    if (std::ssize(header.channelLabels) != header.channels) header.channelLabels.clear();
    return {makeVoxelBlockReader(source, std::move(header), std::move(block)), std::move(files)};
}

}  // namespace voxcast
