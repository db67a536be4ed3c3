// https://zarr-specs.readthedocs.io: version 3, with the codecs sharding_indexed, blosc and crc32c.

#include "formats/pyramid/level_store.h"

#include <blosc.h>

#include <cmath>
#include <cstring>
#include <mutex>
#include <random>

#include <fmt/format.h>

#include "formats/disk_cache/disk.h"
#include "formats/io/heap_gaps.h"
#include "formats/storage/parallel.h"
#include "formats/zarr/zarr_array.h"
#include "render/base/cancellation.h"
#include "render/volume/levels.h"

namespace voxcast::pyramid {
namespace {

using json_values::Json;

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kPartialPrefix = ".partial-";

struct Compressor {
    const char* name;
    int level;
};

/// The cache is written and read while somebody waits, and a converted file is kept.
Compressor compressorFor(Purpose purpose) {
    return purpose == Purpose::Cache ? Compressor{"lz4", 5} : Compressor{"zstd", 1};
}

Json extension(const char* name, Json configuration) {
    return {{"name", name}, {"configuration", std::move(configuration)}};
}

Json fillValueOf(ScalarType type, const StoredValue& fill) {
    return visitScalarType(type, [&]<typename Value>(Value value) -> Json {
        std::memcpy(&value, fill.bytes.data(), sizeof(value));
        if (std::isfinite(value)) return value;
        return std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    });
}

/// Puts the checksum of the first `length` bytes after them, and returns both.
std::span<const std::byte> withChecksum(std::span<std::byte> room, std::size_t length) {
    const std::uint32_t sum = zarr::checksumOf(room.first(length));
    std::memcpy(&room[length], &sum, sizeof(sum));
    return room.first(length + sizeof(sum));
}

}  // namespace

LevelStore::LevelStore(const Recipe& recipe, int level, const std::filesystem::path& pyramidFolder)
    : recipe_(recipe),
      level_(level),
      layout_(recipe.plan.layouts[level]),
      folder_(pyramidFolder / std::to_string(level)),
      document_(describe()) {
    const Source source(folder_, folder_);
    array_ = zarr::openArray({source, zarr::parseArrayMetadata(source, document_)});
}

chunked::Extents LevelStore::alongAxes(Stack stack, const Index3& index) const {
    chunked::Extents extents;
    if (recipe_.plan.header.timepoints > 1) extents.push_back(stack.time);
    if (recipe_.plan.header.channels > 1) extents.push_back(stack.channel);
    extents.insert(extents.end(), index.rbegin(), index.rend());
    return extents;
}

std::string LevelStore::describe() const {
    const VolumeHeader& header = recipe_.plan.header;
    const Compressor compressor = compressorFor(recipe_.plan.purpose);
    const Json bytes = extension("bytes", {{"endian", "little"}});
    const Json checksum{{"name", "crc32c"}};
    const Json blosc = extension("blosc", {{"cname", compressor.name},
                                           {"clevel", compressor.level},
                                           {"shuffle", "shuffle"},
                                           {"typesize", byteSize(header.type)},
                                           {"blocksize", 0}});
    const Json sharding = extension("sharding_indexed", {{"chunk_shape", alongAxes({1, 1}, layout_.chunk)},
                                                         {"codecs", Json::array({bytes, blosc, checksum})},
                                                         {"index_codecs", Json::array({bytes, checksum})},
                                                         {"index_location", "end"}});
    std::vector<std::string> names;
    for (const std::int64_t letter : alongAxes({'t', 'c'}, {'x', 'y', 'z'}))
        names.emplace_back(1, static_cast<char>(letter));
    return Json{{"zarr_format", 3},
                {"node_type", "array"},
                {"shape", alongAxes({header.timepoints, header.channels}, header.levels[level_].size)},
                {"dimension_names", names},
                {"data_type", voxcast::nameOf(header.type)},
                {"fill_value", fillValueOf(header.type, recipe_.fill.value_or(StoredValue()))},
                {"chunk_grid", extension("regular", {{"chunk_shape", alongAxes({1, 1}, layout_.shard)}})},
                {"chunk_key_encoding", extension("default", {{"separator", "/"}})},
                {"codecs", Json::array({sharding})}}
        .dump(2);
}

std::filesystem::path LevelStore::nameOf(Stack stack, const VoxelBox& part) const {
    Index3 index{};
    for (std::size_t axis = 0; axis < 3; ++axis) index[axis] = part.origin[axis] / layout_.shard[axis];
    return fmt::format("c/{}", fmt::join(alongAxes(stack, index), "/"));
}

std::vector<VoxelBox> LevelStore::shards(Stack stack) const {
    return recipe_.storedParts(stack, level_, recipe_.plan.wholeOf(level_), layout_.shard);
}

std::optional<std::uint64_t> LevelStore::bytesOf(Stack stack, const VoxelBox& shard) const {
    const std::optional<FileStamp> stamp = stampAt(folder_ / nameOf(stack, shard));
    return stamp ? std::optional(stamp->size) : std::nullopt;
}

std::uint64_t LevelStore::mostBytesOf(Stack stack, const VoxelBox& shard) const {
    // These allow for a chunk's header and place in the index, and for filling up the rows of a last chunk.
    constexpr std::int64_t kBytesPerChunk = 256;
    constexpr std::int64_t kBytesPerRow = 8;
    const auto valueBytes = static_cast<std::int64_t>(byteSize(recipe_.plan.header.type));
    const auto [width, height, depth] = recipe_.trimmed(stack, level_, shard).size;
    const std::int64_t rowBytes = (width + (width % layout_.chunk[0] == 0 ? 0 : kBytesPerRow)) * valueBytes;
    const std::int64_t bytes = rowBytes * height * depth;
    return bytes + bytes / 64 + kBytesPerChunk * voxelCount(reducedSize(layout_.shard, layout_.chunk));
}

void LevelStore::prepareToWrite() const {
    makeFolder(folder_);
    for (const std::string& name : Source(folder_, "").names().value_or(std::vector<std::string>{})) {
        if (name.starts_with(kPartialPrefix)) std::remove((folder_ / name).c_str());
    }
}

std::span<const std::byte> LevelStore::encode(const Block& block, const VoxelBox& chunk,
                                              Scratch& memory) const {
    const ScalarType type = recipe_.plan.header.type;
    const std::size_t valueBytes = byteSize(type);
    const StoredValue fill = recipe_.fill.value_or(StoredValue());
    Block padded({chunk.origin, layout_.chunk}, type);
    if (chunk.size != layout_.chunk) padded.fill(fill);
    padded.copyFrom(block);
    const std::span<const std::byte> values = padded.bytes();
    if (std::memcmp(values.data(), fill.bytes.data(), valueBytes) == 0 &&
        std::memcmp(values.data(), values.data() + valueBytes, values.size() - valueBytes) == 0)
        return {};
    const Compressor compressor = compressorFor(recipe_.plan.purpose);
    const std::size_t longest = values.size() + BLOSC_MAX_OVERHEAD;
    const std::span<std::byte> room = memory.take(longest + sizeof(std::uint32_t));
    limitHeapGaps();
    const int length =
        blosc_compress_ctx(compressor.level, BLOSC_SHUFFLE, valueBytes, values.size(), values.data(),
                           room.data(), longest, compressor.name, 0, /*numinternalthreads=*/1);
    if (length <= 0) fail(ErrorKind::Internal, "Blosc cannot compress with {}", compressor.name);
    return withChecksum(room, length);
}

void LevelStore::write(Stack stack, const Block& block, std::size_t threads) const {
    std::vector<VoxelBox> chunks;
    forEachPart(block.box(), layout_.chunk, {}, [&](const VoxelBox& chunk) { chunks.push_back(chunk); });
    const Index3 counts = reducedSize(layout_.shard, layout_.chunk);
    // One more word holds the checksum.
    std::vector<std::uint64_t> index(2 * voxelCount(counts) + 1, zarr::ShardIndex::kNeverWritten);

    std::random_device random;
    const std::filesystem::path partial =
        folder_ / fmt::format("{}{:x}{:x}", kPartialPrefix, random(), random());
    OutputFile file(partial);
    std::uint64_t length = 0;
    const auto append = [&](const VoxelBox& chunk, std::span<const std::byte> stored) {
        if (stored.empty()) return;
        std::int64_t slot = 0;
        for (std::size_t axis = 3; axis-- > 0;)
            slot = slot * counts[axis] + chunk.origin[axis] % layout_.shard[axis] / layout_.chunk[axis];
        index[2 * slot] = length;
        index[2 * slot + 1] = stored.size();
        file.writeAt(std::exchange(length, length + stored.size()), stored);
    };
    // Chunks are written in order, whichever is encoded first. The same voxels then give the same file, and a
    // remote reader finds neighbours together.
    struct Encoded {
        Scratch memory;
        std::span<const std::byte> bytes;
    };
    std::vector<std::optional<Encoded>> waiting(chunks.size());
    std::size_t next = 0;
    std::mutex mutex;
    const auto writeChunk = [&](std::size_t item, std::size_t /*thread*/) {
        stopIfUnwanted();
        Encoded encoded;
        encoded.bytes = encode(block, chunks[item], encoded.memory);
        const std::lock_guard lock(mutex);
        waiting[item] = std::move(encoded);
        for (; next < chunks.size() && waiting[next]; ++next) {
            append(chunks[next], waiting[next]->bytes);
            waiting[next].reset();
        }
    };
    try {
        inParallel(chunks.size(), writeChunk, threads);
        file.writeAt(length, withChecksum(std::as_writable_bytes(std::span(index)),
                                          (index.size() - 1) * sizeof(std::uint64_t)));
        file.close();
        // The level's own folder is never made again, since whoever deleted it has also deleted its record.
        const std::filesystem::path name = nameOf(stack, block.box());
        std::filesystem::path parent = folder_;
        for (const std::filesystem::path& step : name.parent_path()) makeFolder(parent /= step);
        if (std::rename(partial.c_str(), (folder_ / name).c_str()) != 0) failToWrite(folder_ / name);
    } catch (...) {
        std::remove(partial.c_str());
        throw;
    }
}

void LevelStore::read(Stack stack, Block& into) const {
    if (recipe_.fill) into.fill(*recipe_.fill);
    const auto inArray = [&](const VoxelBox& box) {
        return chunked::Box{alongAxes(stack, box.origin), alongAxes({1, 1}, box.size)};
    };
    const chunked::Box whole = inArray(into.box());
    const chunked::Target target{into.bytes().data(),
                                 chunked::packedStrides(whole.size, array_->valueBytes())};
    for (const VoxelBox& part : recipe_.storedParts(stack, level_, into.box(), layout_.shard)) {
        try {
            array_->readInParallel(inArray(part), target.of(inArray(part), whole));
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::BadFile && error.kind() != ErrorKind::Changed) throw;
            std::remove((folder_ / nameOf(stack, part)).c_str());
            throw StoreFailure(ErrorKind::BadFile, error.what());
        }
    }
}

Supply LevelStore::supply() const {
    constexpr std::int64_t kPieceVoxels = 1 << 21;
    Index3 pieceSize = layout_.chunk;
    pieceSize[0] *= std::max<std::int64_t>(kPieceVoxels / voxelCount(layout_.chunk), 1);
    return {level_, pieceSize, [this](Stack stack, Block& into) { read(stack, into); }};
}

}  // namespace voxcast::pyramid
