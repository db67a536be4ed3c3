#pragma once

#include <array>
#include <deque>
#include <mutex>

#include "render/renderer.h"
#include "render/worker_pool.h"

namespace voxcast {

/// Bounds the host memory of pictures under way, which would otherwise all be drawn in turns. Those that
/// find no room wait, in the order given. Posters and screens have half each, so neither holds up the other.
class PictureQueue {
public:
    using Draw = std::function<void(FrameRequest, Done<Frame>)>;

    /// A picture larger than its half is drawn alone.
    PictureQueue(std::size_t bytes, Draw draw) : lineBytes_(bytes / 2), draw_(std::move(draw)) {}

    /// Like Renderer::render.
    void submit(FrameRequest request, Done<Frame> done);

    /// Once it returns, no picture that had to wait is started.
    void stop() { starter_.stop(); }

private:
    struct Picture {
        FrameRequest request;
        Done<Frame> done;
        std::size_t bytes = 0;
    };

    struct Line {
        std::deque<Picture> waiting;
        std::size_t usedBytes = 0;
    };

    /// Needs the mutex.
    bool takeRoom(Line& line, std::size_t bytes) const;
    void start(Line& line, Picture picture);
    void moveUp(Line& line);

    std::size_t lineBytes_;
    Draw draw_;
    std::mutex mutex_;
    std::array<Line, 2> lines_;
    /// So that one picture's end does not start the next on a lane's thread.
    WorkerPool starter_{1};
};

}  // namespace voxcast
