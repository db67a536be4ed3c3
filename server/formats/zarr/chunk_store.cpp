#include "formats/zarr/chunk_store.h"

#include <numeric>

#include "formats/io/byte_order.h"

namespace voxcast::zarr {

void ChunkStore::openFile(const Extents& position) {
    const ArrayMetadata& metadata = array_.metadata;
    const Source source = array_.folder.child(metadata.fileName(position));
    file_.reset();
    if (source.absent()) return;
    file_.emplace(source);
    if (metadata.sharding) readIndex(*metadata.sharding);
}

void ChunkStore::readIndex(const Sharding& sharding) {
    const std::size_t words =
        std::accumulate(sharding.chunks.begin(), sharding.chunks.end(), std::size_t{2}, std::multiplies{});
    const std::size_t length = words * sizeof(std::uint64_t) + (sharding.indexChecksum ? 4 : 0);
    const Source& source = file_->source();
    if (file_->size() < length) source.reject("is truncated: it is too short for a shard's index");
    // One more word holds the checksum.
    index_.resize(words + 1);
    std::span<std::byte> bytes = std::as_writable_bytes(std::span(index_)).first(length);
    if (file_->readAt(sharding.indexAtEnd ? file_->size() - length : 0, bytes) != length)
        source.reject("is truncated within its index");
    if (sharding.indexChecksum) bytes = withoutChecksum(source, bytes);
    toNativeOrder(bytes, sizeof(std::uint64_t), sharding.indexByteOrder);
}

std::span<const std::byte> ChunkStore::read(const Extents& position) {
    const std::optional<Sharding>& sharding = array_.metadata.sharding;
    Extents filePosition = position;
    std::size_t slot = 0;
    for (std::size_t axis = 0; sharding && axis < position.size(); ++axis) {
        slot = slot * sharding->chunks[axis] + position[axis] % sharding->chunks[axis];
        filePosition[axis] /= sharding->chunks[axis];
    }
    if (filePosition != filePosition_) {
        filePosition_.clear();
        openFile(filePosition);
        filePosition_ = std::move(filePosition);
    }
    if (!file_) return {};
    if (!sharding) return decoder_.decode(*file_, 0, file_->size());

    constexpr std::uint64_t kNeverWritten = ~std::uint64_t{0};
    const std::uint64_t offset = index_[2 * slot];
    const std::uint64_t length = index_[2 * slot + 1];
    if (offset == kNeverWritten && length == kNeverWritten) return {};
    return decoder_.decode(*file_, offset, length);
}

}  // namespace voxcast::zarr
