#include "formats/zarr/zarr_array.h"

#include <algorithm>

#include "render/base/cancellation.h"

namespace voxcast::zarr {
namespace {

using chunked::Box;

class StoredArray final : public chunked::Array {
public:
    explicit StoredArray(zarr::Array stored)
        : chunked::Array(stored.folder, stored.metadata.type, stored.metadata.shape,
                         stored.metadata.chunkShape, kMostChunkBytes),
          stored_(std::move(stored)) {}

    void visitInChunk(const Box& box, const chunked::Visitor& visit) const override { cursor()(box, visit); }

    [[nodiscard]] bool readsParts() const override { return stored_.readsParts(); }

    [[nodiscard]] bool findsGaps() const override { return true; }

    [[nodiscard]] bool mayStoreIn(const Box& box) const override {
        const ArrayMetadata& metadata = stored_.metadata;
        const Box chunks = chunksUnder(box);
        if (!metadata.sharding) stored_.folder.child(metadata.files.at(chunks.start)).willReadWhole();
        const Box files = metadata.sharding ? chunked::cellsUnder(chunks, metadata.sharding->chunks) : chunks;
        return chunked::mayHaveFileIn(stored_.folder, metadata.files, files, [&](const Extents& file) {
            return !metadata.sharding || shardMayHold(file, chunks);
        });
    }

    [[nodiscard]] bool isUnchanged() const override {
        return !stored_.metadataFile || stored_.metadataFile->unchanged();
    }

private:
    [[nodiscard]] Cursor cursor() const override {
        return [this, store = std::make_shared<ChunkStore>(stored_)](const Box& box,
                                                                     const chunked::Visitor& visit) {
            const std::optional<chunked::Values> values = store->read(box);
            visit(values ? *values : repeated(stored_.metadata.fill.data()));
        };
    }

    [[nodiscard]] bool shardMayHold(const Extents& shard, const Box& chunks) const {
        try {
            const InputFile file(stored_.folder.child(stored_.metadata.files.at(shard)));
            return indexHolds(*indexOfShard(file, *stored_.metadata.sharding), shard, chunks, 0, 0);
        } catch (const Error&) {
            stopIfUnwanted();
            return true;
        }
    }

    /// `slot` counts through the axes before `axis`.
    [[nodiscard]] bool indexHolds(const ShardIndex& index, const Extents& shard, const Box& chunks,
                                  std::size_t axis, std::int64_t slot) const {
        if (axis == shard.size()) return index.holds(slot);
        const std::int64_t count = stored_.metadata.sharding->chunks[axis];
        const std::int64_t first = chunks.start[axis] - shard[axis] * count;
        for (std::int64_t i = std::max<std::int64_t>(first, 0);
             i < std::min(first + chunks.size[axis], count); ++i) {
            if (indexHolds(index, shard, chunks, axis + 1, slot * count + i)) return true;
        }
        return false;
    }

    zarr::Array stored_;
};

}  // namespace

chunked::SharedArray openArray(Array array) {
    return std::make_shared<StoredArray>(std::move(array));
}

}  // namespace voxcast::zarr
