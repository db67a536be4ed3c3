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

/// The sums of a picture's samples, in the back end's memory.
using SumsBuffer = std::shared_ptr<Buffer>;

/// What the frames of one view, at one size, have sampled so far.
struct Sums {
    /// Null where the pool had no room. Each frame then starts again, and goes twice as far.
    SumsBuffer sums;
    int samples = 0;
    /// What one sample of every pixel took.
    double passMilliseconds = 0;
};

/// Gives whole pictures' sums, and canvases for their slices, up to a sixteenth of the memory budget.
/// Thread-safe.
class SumsPool {
public:
    SumsPool(std::shared_ptr<Backend> backend, ResourceCache& cache)
        : backend_(std::move(backend)), cache_(cache) {}

    /// Null if there is no room. The sums may outlive the pool.
    SumsBuffer tryAllocate(std::size_t bytes, Lane& lane);

    /// Between a pause and the next resume, its sums may be taken from it. Either may be given null.
    void pause(const std::shared_ptr<Sums>& sums);
    void resume(const std::shared_ptr<Sums>& sums);
    /// Frees the sums of viewers that have stopped asking for frames. Their pictures start again.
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
