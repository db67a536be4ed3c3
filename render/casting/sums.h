#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "render/backend/backend.h"
#include "render/cache/resource_cache.h"

namespace voxcast {

/// What the frames of one view, at one size, have sampled so far.
struct Sums {
    /// The memory of the film, on the back end. It is null between frames if the pool had no room.
    std::shared_ptr<Buffer> buffer;
    kernels::Film film;
    /// How long one sample of every pixel took.
    double passMilliseconds = 0;
};

struct FilmShape {
    int width;
    int rows;
    /// This is 0 for a film that is not denoised, and so has no clues.
    int mostGuided;

    [[nodiscard]] std::size_t bytes() const;
    /// Lays such a film, with no samples yet, into a buffer of bytes(). The buffer may be null.
    [[nodiscard]] Sums sumsIn(std::shared_ptr<Buffer> buffer) const;
};

/// Gives out the buffers for whole frames' sums, canvases and meshes, up to a sixteenth of the memory budget.
/// Thread-safe.
class SumsPool {
public:
    SumsPool(std::shared_ptr<Backend> backend, ResourceCache& cache)
        : backend_(std::move(backend)), cache_(cache) {}

    /// Gives null if there is no room. The buffer may outlive the pool.
    std::shared_ptr<Buffer> tryAllocate(std::size_t bytes, Lane& lane);

    /// Does the same for a buffer that only saves time, and so is not worth an eviction.
    std::shared_ptr<Buffer> trySpare(std::size_t bytes, Lane& lane) {
        return cache_.usedBytes() + bytes <= cache_.budget() ? tryAllocate(bytes, lane) : nullptr;
    }

    /// Sums that are paused belong to no frame, and so may be dropped. Both functions accept null.
    void pause(const std::shared_ptr<Sums>& sums);
    void resume(const std::shared_ptr<Sums>& sums);
    /// Frees the sums of clients that have stopped asking for frames. Their pictures start again.
    void dropStalled();

private:
    using Clock = std::chrono::steady_clock;

    std::shared_ptr<Backend> backend_;
    ResourceCache& cache_;
    std::shared_ptr<std::atomic<std::size_t>> used_ = std::make_shared<std::atomic<std::size_t>>(0);
    std::mutex mutex_;
    std::map<std::weak_ptr<Sums>, Clock::time_point, std::owner_less<>> paused_;
};

}  // namespace voxcast
