#pragma once

#include <future>
#include <list>
#include <map>
#include <mutex>

#include "render/base/scratch.h"
#include "render/cache/texture_spec.h"

namespace voxcast {

/// Returns the voxels of the spec's box as the file stores them, packed.
Scratch readVoxels(const TextureSpec& spec);

/// Keeps decoded chunks on the host, so that the bricks which share one read it once. Thread-safe.
class ChunkCache {
public:
    explicit ChunkCache(std::size_t capacity) : capacity_(capacity) {}

    /// Gives what readVoxels() would.
    Scratch read(const TextureSpec& spec);
    void clear();

    /// Returns at how many distant places of a level its bricks can be read at once, without losing the
    /// chunks that the next bricks there share.
    [[nodiscard]] std::size_t placesFor(const TextureSpec& level, int brickSide) const;

private:
    using Voxels = std::shared_future<Scratch>;

    struct Chunk {
        Ingredients key;
        std::size_t bytes;
        Voxels voxels;
    };

    /// Reads the chunk, unless another thread has done or is doing so.
    Voxels chunkAt(const TextureSpec& chunk);
    void remove(std::list<Chunk>::iterator chunk);

    const std::size_t capacity_;
    /// Guards the members below.
    std::mutex mutex_;
    /// The least recently used comes first.
    std::list<Chunk> byAge_;
    std::map<Ingredients, std::list<Chunk>::iterator> byKey_;
    std::size_t bytes_ = 0;
};

}  // namespace voxcast
