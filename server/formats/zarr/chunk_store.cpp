#include "formats/zarr/chunk_store.h"

#include <fmt/format.h>

#include "formats/chunked/metadata_file.h"
#include "formats/chunked/plain_array.h"
#include "formats/io/byte_order.h"

namespace voxcast::zarr {

ChunkStore::ChunkStore(const Array& array)
    : array_(array), strides_(array.metadata.shape.size()), decoder_(array.metadata) {
    const ArrayMetadata& metadata = array.metadata;
    auto bytes = static_cast<std::int64_t>(byteSize(metadata.type));
    for (auto axis = metadata.axisOrder.rbegin(); axis != metadata.axisOrder.rend(); ++axis) {
        strides_[*axis] = bytes;
        bytes *= metadata.chunkShape[*axis];
    }
}

void ChunkStore::openFile(const Extents& position) {
    const ArrayMetadata& metadata = array_.metadata;
    const Source source = array_.folder.child(metadata.files.at(position));
    file_.reset();
    if (!metadata.sharding) source.willReadWhole();
    if (array_.metadataFile && chunked::wasNeverWritten(source, *array_.metadataFile)) return;
    file_.emplace(source);
    if (metadata.sharding) index_ = indexOfShard(*file_, *metadata.sharding);
}

chunked::Values ChunkStore::valuesOf(const chunked::Box& box, std::uint64_t offset, std::uint64_t length) {
    const ArrayMetadata& metadata = array_.metadata;
    std::int64_t first = 0;
    for (std::size_t axis = 0; axis < strides_.size(); ++axis)
        first += box.start[axis] % metadata.chunkShape[axis] * strides_[axis];
    // A damaged chunk is left to the decoder, which names its fault.
    const bool isIntact = length == metadata.chunkValues() * metadata.storedValueBytes &&
                          offset <= file_->size() && length <= file_->size() - offset;
    if (!array_.readsParts() || !isIntact)
        return {decoder_.decode(*file_, offset, length).data() + first, strides_};
    chunked::Values values =
        chunked::readPart(*file_, offset + first, strides_, box.size, metadata.storedValueBytes, part_);
    toNativeOrder(part_.bytes(), metadata.storedValueBytes, metadata.byteOrder);
    return values;
}

std::optional<chunked::Values> ChunkStore::read(const chunked::Box& box) {
    const Extents position = chunked::cellsUnder(box, array_.metadata.chunkShape).start;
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
    if (!file_) return std::nullopt;
    if (!sharding) return valuesOf(box, 0, file_->size());

    if (!index_->holds(slot)) return std::nullopt;
    try {
        return valuesOf(box, index_->words[2 * slot], index_->words[2 * slot + 1]);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::BadFile) throw;
        fail(error.kind(), "{} (the array's chunk {})", error.what(), fmt::join(position, ", "));
    }
}

}  // namespace voxcast::zarr
