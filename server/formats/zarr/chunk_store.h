#pragma once

#include <optional>

#include "formats/zarr/codecs.h"
#include "formats/zarr/shard_index.h"

namespace voxcast::zarr {

/// A stored Zarr array.
struct Array {
    Source folder;
    ArrayMetadata metadata;
    /// Where `metadata` was read from. Without it, each file that is read is known to have been written, and
    /// a missing one is an error.
    std::optional<PinnedFile> metadataFile;

    /// A request costs more than the bytes that it saves, so remote chunks are always fetched whole.
    [[nodiscard]] bool readsParts() const { return metadata.isPlain() && !folder.isRemote(); }
};

/// Finds and decodes an array's chunks for one thread. It keeps the last shard and its index.
class ChunkStore {
public:
    explicit ChunkStore(const Array& array);

    /// Returns the values of a box within one chunk, or nothing if that was never written. They are valid
    /// until the next call.
    std::optional<chunked::Values> read(const chunked::Box& box);

private:
    void openFile(const Extents& position);
    /// This takes the chunk from `length` bytes at `offset` of the open file.
    chunked::Values valuesOf(const chunked::Box& box, std::uint64_t offset, std::uint64_t length);

    const Array& array_;
    /// The bytes from one value of a decoded chunk to the next, along each axis.
    Extents strides_;
    ChunkDecoder decoder_;
    Scratch part_;
    Extents filePosition_;
    std::optional<InputFile> file_;
    std::shared_ptr<const ShardIndex> index_;
};

}  // namespace voxcast::zarr
