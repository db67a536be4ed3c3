#include "formats/block/voxel_block.h"

#include <algorithm>
#include <utility>

#include <glm/gtc/packing.hpp>

#include "formats/io/converted_stream.h"

namespace voxcast {
namespace {

float fromHalf(std::uint16_t half) {
    return glm::unpackHalf1x16(half);
}

float fromSwappedHalf(std::uint16_t half) {
    return fromHalf(__builtin_bswap16(half));
}

}  // namespace

ScalarType storedType(const VoxelBlock& block) {
    return block.packing ? block.packing->storedType : block.type;
}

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
        if (axis.size > kMostBlockBytes / valueBytes / values) {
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

}  // namespace voxcast
