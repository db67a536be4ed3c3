// Zeiss's LSM files keep their dimensions in one private tag, which points to further blocks.

#include <algorithm>
#include <utility>

#include "formats/tiff/acquisition.h"

namespace voxcast {
namespace {

/// The offsets of the fields in the private tag.
namespace lsm {
constexpr std::uint64_t kSizeY = 12;
constexpr std::uint64_t kSizeZ = 16;
constexpr std::uint64_t kChannels = 20;
constexpr std::uint64_t kTimes = 24;
constexpr std::uint64_t kVoxelMetres = 40;
constexpr std::uint64_t kScanType = 88;
constexpr std::uint64_t kColorsBlock = 108;
constexpr std::uint64_t kInterval = 112;
constexpr std::uint64_t kTimeStampsBlock = 132;
constexpr std::uint64_t kPositions = 264;
constexpr std::uint64_t kTiles = 268;
}  // namespace lsm

/// Returns a block, which starts with its own length. There is none at the offset 0.
Record lsmBlock(const TiffFile& tiff, std::uint64_t offset) {
    return offset == 0 ? Record() : tiff.recordAt(offset, tiff.recordAt(offset, 4).unsignedAt(0));
}

/// The block has the numbers of colours and of names, and then the offset of each list.
std::vector<ChannelLabel> lsmChannels(const Record& block, std::int64_t count) {
    if (block.int32At(4) != count || count > kMostChannels) return {};
    std::vector<ChannelLabel> channels(count);
    std::uint64_t colorAt = block.unsignedAt(12);
    std::uint64_t nameAt = block.unsignedAt(16);
    for (ChannelLabel& channel : channels) {
        constexpr std::uint64_t kLongestName = 256;
        const glm::dvec3 color(block.unsignedAt(colorAt, 1), block.unsignedAt(colorAt + 1, 1),
                               block.unsignedAt(colorAt + 2, 1));
        if (color != glm::dvec3(0)) channel.color = color / 255.0;
        const std::uint64_t length = block.unsignedAt(nameAt);
        if (block.int32At(8) == count && length <= kLongestName)
            channel.name = block.text(nameAt + 4, length);
        colorAt += 4;
        nameAt += 4 + length;
    }
    return channels;
}

std::vector<double> lsmTimes(const Record& block) {
    std::vector<double> times;
    for (std::size_t at = 8; at + 8 <= block.bytes.size(); at += 8)
        times.push_back(block.doubleAt(at) - block.doubleAt(8));
    return times;
}

}  // namespace

std::optional<Acquisition> lsmAcquisition(TiffFile& tiff) {
    constexpr std::array<std::string_view, 11> kOrderOfScanType = {"zct", "zct", "zct", "tcz", "ztc", "tcz",
                                                                   "ztc", "ctz", "czt", "tcz", "zct"};
    const Record info = tiff.tagValue(kZeissLsmTag);
    if (info.bytes.size() < lsm::kScanType) return std::nullopt;
    const PixelLayout layout = tiff.select({});
    const auto countAt = [&](std::uint64_t offset) {
        return std::max<std::int64_t>(info.int32At(offset), 1);
    };
    const auto micronsOf = [&](std::uint64_t axis) {
        return 1e6 * info.doubleAt(lsm::kVoxelMetres + 8 * axis);
    };
    Acquisition acquisition{
        .voxelSize = {micronsOf(0), micronsOf(1), micronsOf(2)},
        .channels = lsmChannels(lsmBlock(tiff, info.unsignedAt(lsm::kColorsBlock)), countAt(lsm::kChannels)),
        .times = lsmTimes(lsmBlock(tiff, info.unsignedAt(lsm::kTimeStampsBlock))),
        .interval = info.doubleAt(lsm::kInterval)};

    std::int64_t slices = countAt(lsm::kSizeZ);
    std::int64_t times = countAt(lsm::kTimes);
    // In a scan along one line, the rows of a page count through depth or time.
    if (countAt(lsm::kSizeY) == 1 && layout.height > 1) {
        if (layout.height == slices) std::swap(acquisition.voxelSize.y, acquisition.voxelSize.z);
        (layout.height == slices ? slices : times) = 1;
    }
    const std::int64_t channelPages = layout.samples > 1 ? 1 : countAt(lsm::kChannels);
    const std::uint64_t scanType = info.unsignedAt(lsm::kScanType, 2);
    for (const char letter : kOrderOfScanType[scanType < kOrderOfScanType.size() ? scanType : 0])
        acquisition.axes.push_back({letter, letter == 'z' ? slices : letter == 't' ? times : channelPages});
    acquisition.axes.insert(acquisition.axes.end(),
                            {{'p', countAt(lsm::kPositions)}, {'p', countAt(lsm::kTiles)}});
    return acquisition;
}

void unwrapLsmOffsets(TiffFile& tiff, const Acquisition& acquisition, ImageStack& stack) {
    constexpr std::uint64_t kWrap = std::uint64_t{1} << 32;
    if (tiff.file().size() <= kWrap) return;
    // The pixels are stored as they were taken, so all positions of one time come before the next time.
    const std::int64_t times = acquisition.countOf('t');
    const std::int64_t positions = acquisition.countOf('p');
    const std::int64_t depth = std::ssize(stack.pages) / times / positions;
    std::uint64_t shift = 0;
    std::uint64_t previous = 0;
    for (std::int64_t taken = 0; taken < std::ssize(stack.pages); ++taken) {
        const std::int64_t volume = taken / depth;
        PagePlace& place =
            stack.pages[(volume % positions * times + volume / positions) * depth + taken % depth].place;
        tiff.select({place.directory});
        if (std::exchange(previous, tiff.pixelOffset()) > tiff.pixelOffset()) shift += kWrap;
        place.shift += shift;
    }
}

}  // namespace voxcast
