#include "render/bricks/chunk_cache.h"

#include <algorithm>
#include <cstring>

#include "render/base/cancellation.h"
#include "render/cache/voxel_reading.h"
#include "render/volume/overlap.h"

namespace voxcast {
namespace {

/// Smaller chunks are read several at a time.
constexpr std::int64_t kFewestChunkVoxels = 1 << 16;

std::size_t bytesOf(const TextureSpec& spec) {
    return voxelCount(spec.box.size) * byteSize(spec.volume->header().type);
}

/// The boxes that are kept for a level, and at how many places in it bricks can be read at once.
struct Kept {
    Index3 size;
    std::size_t places;
};

/// Returns what to keep for bricks of `brickSize`, or nothing if they are better read by themselves.
std::optional<Kept> keptFor(const TextureSpec& spec, const Index3& brickSize, std::size_t capacity) {
    if (spec.levelSpec.isReduced()) return std::nullopt;
    const VolumeReader& reader = *spec.volume->reader;
    Index3 size = reader.chunkSize(spec.levelSpec.source);
    if (voxelCount(size) == 1) return std::nullopt;
    // Rays want only a few bricks of a large chunk, and the system's own cache serves the parts of a file.
    if (reader.readsPartsOfChunks(spec.levelSpec.source) &&
        std::ranges::equal(size, brickSize, std::greater()))
        return std::nullopt;
    while (voxelCount(size) < kFewestChunkVoxels) *std::ranges::min_element(size) *= 2;
    // A brick may reach into one more along each axis.
    auto bytes = static_cast<double>(byteSize(spec.volume->header().type));
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t chunks = (brickSize[axis] + size[axis] - 2) / size[axis] + 1;
        bytes *= static_cast<double>(std::min(chunks * size[axis], spec.levelSpec.grid.size[axis]));
    }
    // They must all fit, with room for other threads' chunks.
    const double places = static_cast<double>(capacity) / (4 * bytes);
    return places >= 1 ? std::optional(Kept{size, static_cast<std::size_t>(places)}) : std::nullopt;
}

}  // namespace

Scratch readVoxels(const TextureSpec& spec) {
    Scratch voxels(bytesOf(spec));
    const std::size_t planeBytes = bytesOf(spec) / spec.box.size[2];
    readReduced(
        spec, {}, [](double /*fraction*/) { stopIfUnwanted(); },
        [&](const PlaneBatch& batch) {
            std::memcpy(voxels.data() + batch.firstPlane * planeBytes, batch.voxels.data(),
                        batch.voxels.size());
        });
    return voxels;
}

std::size_t ChunkCache::placesFor(const TextureSpec& level, int brickSide) const {
    const std::optional<Kept> kept = keptFor(level, {brickSide, brickSide, brickSide}, capacity_);
    return kept ? kept->places : 1;
}

Scratch ChunkCache::read(const TextureSpec& spec) {
    const std::optional<Kept> kept = keptFor(spec, spec.box.size, capacity_);
    if (!kept) return readVoxels(spec);
    const Index3& size = kept->size;
    Index3 first{};
    Index3 count{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        first[axis] = spec.box.origin[axis] / size[axis];
        count[axis] = (spec.box.origin[axis] + spec.box.size[axis] - 1) / size[axis] - first[axis] + 1;
    }
    // It reads all that nobody else is reading before it waits for the rest.
    std::vector<std::pair<VoxelBox, Voxels>> chunks;
    TextureSpec chunk = spec;
    for (std::int64_t i = 0; i < voxelCount(count); ++i) {
        const Index3 place{i % count[0], i / count[0] % count[1], i / count[0] / count[1]};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            chunk.box.origin[axis] = (first[axis] + place[axis]) * size[axis];
            chunk.box.size[axis] =
                std::min(size[axis], spec.levelSpec.grid.size[axis] - chunk.box.origin[axis]);
        }
        chunks.emplace_back(chunk.box, chunkAt(chunk));
    }
    Scratch voxels(bytesOf(spec));
    for (const auto& [box, pending] : chunks)
        copyOverlap(box, pending.get().data(), spec.box, voxels.data(), byteSize(spec.volume->header().type));
    return voxels;
}

ChunkCache::Voxels ChunkCache::chunkAt(const TextureSpec& chunk) {
    Ingredients key;
    key.add(chunk.box.origin, chunk.level, chunk.time, chunk.channel, chunk.volume->version);
    std::unique_lock lock(mutex_);
    if (const auto known = byKey_.find(key); known != byKey_.end()) {
        byAge_.splice(byAge_.end(), byAge_, known->second);
        return known->second->voxels;
    }
    std::promise<Scratch> promise;
    Voxels voxels = promise.get_future();
    byKey_[key] = byAge_.insert(byAge_.end(), {key, bytesOf(chunk), voxels});
    bytes_ += bytesOf(chunk);
    while (bytes_ > capacity_) remove(byAge_.begin());
    lock.unlock();
    try {
        promise.set_value(readVoxels(chunk));
    } catch (...) {
        // The next brick that needs it tries again.
        lock.lock();
        if (const auto failed = byKey_.find(key); failed != byKey_.end()) remove(failed->second);
        promise.set_exception(std::current_exception());
        throw;
    }
    return voxels;
}

void ChunkCache::remove(std::list<Chunk>::iterator chunk) {
    bytes_ -= chunk->bytes;
    byKey_.erase(chunk->key);
    byAge_.erase(chunk);
}

void ChunkCache::clear() {
    const std::lock_guard lock(mutex_);
    while (!byAge_.empty()) remove(byAge_.begin());
}

}  // namespace voxcast
