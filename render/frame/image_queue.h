#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "render/schedule/requests.h"

namespace voxcast {

/// Bounds the host memory that the images of unfinished frames take. Without it, the scheduler would work on
/// all requested frames at once, each with its own image. Frames wait in lines, each with its own part
/// of the memory, so that none waits behind another kind. A quarter each is for moving frames, resting
/// frames, other frames up to the size of a screen, and posters. The quarters for resting and other frames
/// are divided again by cost, since a frame keeps its room for as long as it is being drawn. The class is
/// thread-safe.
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

    /// `bytes` is the memory for all lines. An image larger than its line's part is drawn alone in that
    /// line.
    explicit ImageQueue(std::size_t bytes);

    /// Gives nothing if the frame would have to wait. `turns` is how long it will take to draw.
    std::optional<Room> tryTake(const FrameRequest& request, double turns);
    /// Calls `start` on any thread once the image has room, or with an empty Room if the request is cancelled
    /// first. Frames start in the order given, with one exception: an account that already holds room gets
    /// more only while the line stays at most half full, and other accounts may overtake it.
    void wait(const FrameRequest& request, double turns, Start start);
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
        std::size_t bytes = 0;
        std::list<Waiting> waiting;
        std::size_t usedBytes = 0;
        /// The bytes that each account holds in this line. An account that holds none has no entry.
        std::map<const Account*, std::size_t> usedByAccount;
    };

    Room roomFor(const FrameRequest& request, double turns);

    // The caller of take() and moveUp() must hold the mutex.
    static bool take(const Room& room);
    static void moveUp(Line& line, std::list<Waiting>& due);

    void startWhenDue(const std::stop_token& stopping);

    std::mutex mutex_;
    std::vector<Line> lines_;
    bool changed_ = false;
    std::condition_variable_any change_;
    std::jthread starter_;
};

}  // namespace voxcast
