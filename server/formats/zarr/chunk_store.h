#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/zarr/codecs.h"

namespace voxcast::zarr {

/// A Zarr array on the disk.
struct Array {
    Source folder;
    ArrayMetadata metadata;
};

/// Finds and decodes an array's chunks for one thread. It keeps the last shard and its index.
class ChunkStore {
public:
    explicit ChunkStore(const Array& array) : array_(array), decoder_(array.metadata) {}

    /// Returns the values of the chunk at `position` in the grid of chunks, or none if it was never written.
    /// They are valid until the next call.
    std::span<const std::byte> read(const Extents& position);

private:
    void openFile(const Extents& position);
    void readIndex(const Sharding& sharding);

    const Array& array_;
    ChunkDecoder decoder_;
    Extents filePosition_;
    std::optional<InputFile> file_;
    /// An offset and a length for each of the shard's chunks.
    std::vector<std::uint64_t> index_;
};

}  // namespace voxcast::zarr
