#pragma once

#include <deque>

#include "render/cache/load_queue.h"

namespace voxcast {

/// Loads the other time points of series, one at a time, while they fit in what is free. Only the queue's
/// thread may use it.
class SeriesPreloader {
public:
    SeriesPreloader(ResourceCache& cache, LoadQueue& loads) : cache_(cache), loads_(loads) {}

    /// `shown` is a view's textures at the time that it shows.
    void add(const std::vector<TextureSpec>& shown);

    /// Starts the next load once the last has ended.
    void tend(Load::Clock::time_point now);

private:
    struct Series {
        TextureSpec shown;
        /// The series of one view take turns, so that all channels of a time come together.
        std::uint64_t view = 0;
        /// How far after the shown time the next load lies.
        int ahead = 1;
    };

    ResourceCache& cache_;
    LoadQueue& loads_;
    std::deque<Series> queue_;
    std::uint64_t views_ = 0;
    LoadPtr running_;
};

}  // namespace voxcast
