#pragma once

#include <array>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "render/schedule/requests.h"

namespace voxcast {

/// Bounds the host memory that the images of unfinished frames take. Without it, the scheduler would work on
/// all requested frames at once, each with its own image. There are four lines, each with a quarter of the
/// memory, so that no kind of frame holds up another: moving frames, resting frames, other frames up to the
/// size of a screen, and posters. The class is thread-safe.
class ImageQueue {
    struct Line;

public:
    /// The memory that a frame holds until release(). A default Room holds none.
    struct Room {
        Line* line = nullptr;
        const Account* account = nullptr;
        std::size_t bytes = 0;
    };

    using Start = std::function<void(Room)>;

    /// `bytes` is the memory for all lines. An image larger than its line's quarter is drawn alone in that
    /// line.
    explicit ImageQueue(std::size_t bytes);

    /// Calls `start` on any thread once the image has room, or with an empty Room if the request is cancelled
    /// first. Frames start in the order given, with one exception: an account that already holds room gets
    /// more only while the line stays at most half full, and other accounts may overtake it.
    void submit(const FrameRequest& request, Start start);
    void release(const Room& room);

    /// After this returns, no frame that had to wait is started.
    void stop();

private:
    struct Waiting {
        Room room;
        CancelFlag cancelled;
        Start start;
    };

    struct Line {
        std::list<Waiting> waiting;
        std::size_t usedBytes = 0;
        /// The bytes that each account holds in this line. An account that holds none has no entry.
        std::map<const Account*, std::size_t> usedByAccount;
    };

    // The caller of take() and moveUp() must hold the mutex.
    bool take(const Room& room) const;
    void moveUp(Line& line, std::list<Waiting>& due) const;

    void startWhenDue(const std::stop_token& stopping);

    std::size_t lineBytes_;
    std::mutex mutex_;
    std::array<Line, 4> lines_;
    bool changed_ = false;
    std::condition_variable_any change_;
    std::jthread starter_;
};

}  // namespace voxcast
