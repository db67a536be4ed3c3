#include "formats/chunked/array_reader.h"

#include <algorithm>
#include <deque>
#include <mutex>

#include "formats/reader/format.h"
#include "formats/reader/geometry.h"
#include "render/volume/stored_parts.h"

namespace voxcast::chunked {
namespace {

/// Returns the strides of packed values of `size`, with x fastest and time slowest.
Extents volumeStrides(const Index5& size, const AxisMap& map, const Array& array) {
    Index5 strides{static_cast<std::int64_t>(array.valueBytes())};
    for (std::size_t axis = 1; axis < size.size(); ++axis) strides[axis] = strides[axis - 1] * size[axis - 1];
    return map.spread(strides, array.shape().size(), 0);
}

/// Returns the values of a box in the order of volumeStrides(). They are copied into `memory` unless they lie
/// so already.
std::span<const std::byte> inVolumeOrder(const Values& values, const Extents& size, const AxisMap& map,
                                         const Array& array, Scratch& memory) {
    const Extents strides = volumeStrides(map.pick(size), map, array);
    const std::size_t bytes = productOf(size) * array.valueBytes();
    for (std::size_t axis = 0; axis < size.size(); ++axis) {
        if (size[axis] == 1 || values.strides[axis] == strides[axis]) continue;
        copyValues(values, size, array.valueBytes(), {memory.take(bytes).data(), strides});
        return memory.bytes();
    }
    return {values.first, bytes};
}

/// Chunks need not be stored, so a few bytes of metadata could otherwise keep a reader busy for ever.
void checkAmount(const Source& source, const VolumeHeader& header, const Array& finest,
                 const Array& coarsest) {
    const double stacks = static_cast<double>(header.channels) * header.timepoints;
    if (!finest.findsGaps()) {
        const double values = static_cast<double>(voxelCount(header.levels.back().size)) * stacks;
        if (values > 0x1p40 || values / static_cast<double>(productOf(coarsest.chunkShape())) > 0x1p28)
            source.fail(ErrorKind::Unsupported, "has over 2^40 values or 2^28 chunks, and no coarser level");
        return;
    }
    // Gaps are leapt over unless the chunks are tiny, but each channel and time point is gone through.
    constexpr double kTinyChunkValues = 512;
    const auto voxels = static_cast<double>(voxelCount(header.levels.front().size));
    const auto inChunk = static_cast<double>(productOf(finest.chunkShape()));
    const double visited =
        stacks * (inChunk < kTinyChunkValues ? voxels : std::min<double>(voxels, kFewVoxels));
    if (visited > 0x1p44 || visited / inChunk > 0x1p32) {
        source.fail(ErrorKind::Unsupported, "its shape is too large: {:.0f} values in {:.0f} chunks",
                    voxels * stacks, voxels * stacks / inChunk);
    }
}

class ArrayReader final : public VolumeReader {
public:
    ArrayReader(Source source, VolumeHeader header, const AxisMap& map, ArrayFinder find)
        : source_(std::move(source)), header_(std::move(header)), map_(map), find_(std::move(find)) {
        for (int level = 0; level < std::ssize(header_.levels); ++level) {
            if (!spansSpace(header_.levels[level].indexToWorld))
                source_.reject("its spacing or position is zero or out of range");
            const SharedArray array = arrayAt(level, 0, 0);
            const Index3 size = header_.levels[level].size;
            if (std::ranges::max(size) > kLongestSide) {
                source_.fail(ErrorKind::Unsupported,
                             "its size of {}x{}x{} is too large: the limit is {} voxels a side", size[0],
                             size[1], size[2], kLongestSide);
            }
            Index3 chunk = array->isChunked() ? spaceOf(array->chunkShape(), map_) : Index3{1, 1, 1};
            for (std::size_t axis = 0; axis < 3; ++axis) chunk[axis] = std::min(chunk[axis], size[axis]);
            chunkSizes_.push_back(chunk);
            readsParts_.push_back(array->readsParts());
        }
        const SharedArray coarsest = recent_.back().second;
        checkAmount(source_, header_, *arrayAt(0, 0, 0), *coarsest);
    }

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }
    [[nodiscard]] Index3 chunkSize(int level) const override { return chunkSizes_.at(level); }
    [[nodiscard]] bool readsPartsOfChunks(int level) const override { return readsParts_.at(level); }

    void read(const Region& region, const PlaneSink& sink) const override {
        // Thin layers of chunks are read several at a time, to give every thread some work.
        constexpr std::int64_t kUsualBytes = 32 << 20;
        // A larger layer is read in parts, at the price of decoding its chunks again for each part.
        constexpr std::int64_t kMostBytes = std::int64_t{2} << 30;
        constexpr std::int64_t kUsualBatchBytes = 8 << 20;
        checkRegion(source_, header_, region);
        const SharedArray array = arrayAt(region.level, region.time, region.channel);
        const Index3& origin = region.box.origin;
        const Index3& size = region.box.size;
        const std::int64_t planeBytes = size[0] * size[1] * static_cast<std::int64_t>(array->valueBytes());
        if (planeBytes > 4 * kMostBytes)
            source_.fail(ErrorKind::Limit, "a plane of {}x{} is too large to read at once", size[0], size[1]);
        const auto planesIn = [&](std::int64_t bytes) {
            return std::max<std::int64_t>(bytes / planeBytes, 1);
        };
        const auto handOverPlanes = [&](std::int64_t firstPlane, std::span<const std::byte> voxels) {
            if (!array->isUnchanged()) source_.failAsChanged();
            while (!voxels.empty()) {
                const std::int64_t planes =
                    std::min(planesIn(kUsualBatchBytes), std::ssize(voxels) / planeBytes);
                sink({firstPlane, planes, voxels.first(planes * planeBytes)});
                firstPlane += planes;
                voxels = voxels.subspan(planes * planeBytes);
            }
        };

        Scratch memory;
        if (const Box box = boxOf(region, *array); productOf(array->chunksUnder(box).size) == 1) {
            return array->visitInChunk(box, [&](const Values& values) {
                handOverPlanes(0, inVolumeOrder(values, box.size, map_, *array, memory));
            });
        }
        // Whole layers of chunks are read together, so that each chunk is decoded once.
        const std::int64_t layer = spaceOf(array->chunkShape(), map_)[2];
        const std::int64_t layers = std::max<std::int64_t>(planesIn(kUsualBytes) / layer, 1);
        for (std::int64_t z = origin[2], end = 0; z < origin[2] + size[2]; z = end) {
            end = std::min({(z / layer + layers) * layer, z + planesIn(kMostBytes), origin[2] + size[2]});
            Region slab = region;
            slab.box.origin[2] = z;
            slab.box.size[2] = end - z;
            const Box box = boxOf(slab, *array);
            array->readInParallel(box, {memory.take((end - z) * planeBytes).data(),
                                        volumeStrides(map_.pick(box.size), map_, *array)});
            handOverPlanes(z - origin[2], memory.bytes());
        }
    }

    [[nodiscard]] bool storesNothingOf(const Region& region) const override {
        checkRegion(source_, header_, region);
        const SharedArray array = arrayAt(region.level, region.time, region.channel);
        return !array->mayStoreIn(boxOf(region, *array)) && array->isUnchanged();
    }

    void readRows(const Region& region, const RowSink& sink) const override {
        readBands(region, chunkSize(region.level)[2], sink);
    }

    void scan(const ValueSink& sink) const override {
        handOver({.size = header_.levels.front().size}, 0, header_.timepoints, sink);
    }

    void readVoxel(const Index3& voxel, int time, const ValueSink& sink) const override {
        checkRegion(source_, header_, {.time = time, .box = {voxel, {1, 1, 1}}});
        handOver({voxel, {1, 1, 1}}, time, 1, sink);
    }

private:
    using Key = std::array<int, 3>;

    /// The box goes on from the region's channel and time for `channels` and `times`.
    [[nodiscard]] Box boxOf(const Region& region, const Array& array, int channels = 1, int times = 1) const {
        const auto& [origin, size] = region.box;
        const std::size_t axes = array.shape().size();
        return {map_.spread({origin[0], origin[1], origin[2], region.channel, region.time}, axes, 0),
                map_.spread({size[0], size[1], size[2], channels, times}, axes, 1)};
    }

    /// Remembers the latest arrays, since a long recording has too many to keep open.
    [[nodiscard]] SharedArray arrayAt(int level, int time, int channel) const {
        constexpr std::size_t kMostRemembered = 64;
        const Key key{level, map_.arrayAxis[kTimeAxis] ? 0 : time,
                      map_.arrayAxis[kChannelAxis] ? 0 : channel};
        const std::lock_guard lock(mutex_);
        const auto known = std::ranges::find(recent_, key, &std::pair<Key, SharedArray>::first);
        if (known != recent_.end()) return known->second;
        SharedArray array = find_(key[0], key[1], key[2]);
        if (!holds(*array, header_.levels[level].size)) {
            source_.reject("its array of level {}, time {} and channel {} is too small or of another type",
                           level, time, channel);
        }
        if (recent_.size() == kMostRemembered) recent_.pop_front();
        recent_.emplace_back(key, array);
        return array;
    }

    [[nodiscard]] bool holds(const Array& array, const Index3& size) const {
        const Index5 needed{size[0], size[1], size[2], header_.channels, header_.timepoints};
        for (std::size_t axis = 0; axis < needed.size(); ++axis) {
            const std::optional<std::size_t> at = map_.arrayAxis[axis];
            if (needed[axis] < 1) return false;
            if (at && (*at >= array.shape().size() || array.shape()[*at] < needed[axis])) return false;
        }
        return array.valueBytes() == byteSize(header_.type) &&
               isFloatingPoint(array.type()) == isFloatingPoint(header_.type);
    }

    /// Hands over every channel of a box of the finest level, decoding each chunk once.
    void handOver(const VoxelBox& voxels, int firstTime, int times, const ValueSink& sink) const {
        const int timesInArray = map_.arrayAxis[kTimeAxis] ? times : 1;
        const int channelsInArray = map_.arrayAxis[kChannelAxis] ? header_.channels : 1;
        for (int time = firstTime; time < firstTime + times; time += timesInArray) {
            for (int channel = 0; channel < header_.channels; channel += channelsInArray) {
                const SharedArray array = arrayAt(0, time, channel);
                const Box box = boxOf({0, time, channel, voxels}, *array, channelsInArray, timesInArray);
                handOverPieces(*array, box, channel, sink);
            }
        }
    }

    void handOverPieces(const Array& array, const Box& box, int firstChannel, const ValueSink& sink) const {
        std::mutex sinkMutex;
        array.visitInParallel(box, [&](const Box& piece, const Values& values) {
            Scratch memory;
            const std::span<const std::byte> stacks = inVolumeOrder(values, piece.size, map_, array, memory);
            const Index5 size = map_.pick(piece.size);
            const std::int64_t channel = map_.pick(piece.start, firstChannel)[kChannelAxis];
            const std::int64_t count = size[kChannelAxis] * size[kTimeAxis];
            const std::size_t bytes = stacks.size() / count;
            const std::lock_guard lock(sinkMutex);
            for (std::int64_t i = 0; i < count; ++i)
                sink(static_cast<int>(channel + i % size[kChannelAxis]), stacks.subspan(i * bytes, bytes));
        });
        if (!array.isUnchanged()) source_.failAsChanged();
    }

    Source source_;
    VolumeHeader header_;
    AxisMap map_;
    ArrayFinder find_;
    std::vector<Index3> chunkSizes_;
    std::vector<bool> readsParts_;
    mutable std::mutex mutex_;
    mutable std::deque<std::pair<Key, SharedArray>> recent_;
};

}  // namespace

std::unique_ptr<VolumeReader> makeArrayReader(const Source& source, VolumeHeader header, const AxisMap& map,
                                              ArrayFinder find) {
    return std::make_unique<ArrayReader>(source, std::move(header), map, std::move(find));
}

std::unique_ptr<VolumeReader> makeArrayReader(const Source& source, VolumeHeader header, const AxisMap& map,
                                              std::vector<SharedArray> levels) {
    return makeArrayReader(source, std::move(header), map,
                           [levels = std::move(levels)](int level, int, int) { return levels[level]; });
}

Level coarserLevel(const glm::dmat4& finest, const Index3& size, const glm::dvec3& factors) {
    Level level{size, finest};
    for (int axis = 0; axis < 3; ++axis) {
        level.indexToWorld[axis] *= factors[axis];
        level.indexToWorld[3] += finest[axis] * ((factors[axis] - 1) / 2);
    }
    level.indexToWorld = withWorldScaled(level.indexToWorld, glm::dvec3(1));
    return level;
}

Index3 spaceOf(const Extents& extents, const AxisMap& map) {
    const Index5 picked = map.pick(extents);
    return {picked[0], picked[1], picked[2]};
}

}  // namespace voxcast::chunked
