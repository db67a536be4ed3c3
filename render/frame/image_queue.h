#pragma once

#include <array>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <thread>

#include "render/schedule/requests.h"

namespace voxcast {

/// Bounds the host memory of pictures under way, which would otherwise all be drawn in turns. Moving
/// frames, resting frames, other screens and posters each have a line and a quarter of the room, so that
/// none holds up another. Thread-safe.
class ImageQueue {
    struct Line;

public:
    /// What a picture holds until it is released. By default, nothing.
    struct Room {
        Line* line = nullptr;
        const Account* account = nullptr;
        std::size_t bytes = 0;
    };

    using Start = std::function<void(Room)>;

    /// A picture larger than its quarter is drawn alone.
    explicit ImageQueue(std::size_t bytes);

    /// Calls `start`, on any thread, once the picture has room, or with none once it is cancelled. Pictures
    /// start in the order given, but an account's further ones stay within half of the line, and are
    /// overtaken.
    void submit(const FrameRequest& request, Start start);
    void release(const Room& room);

    /// Once it returns, no picture that had to wait is started.
    void stop();

private:
    struct Picture {
        Room room;
        CancelFlag cancelled;
        Start start;
    };

    struct Line {
        std::list<Picture> waiting;
        std::size_t usedBytes = 0;
        /// Of those that hold any.
        std::map<const Account*, std::size_t> usedByAccount;
    };

    // These need the mutex.
    bool take(const Room& room) const;
    void moveUp(Line& line, std::list<Picture>& due) const;

    void startWhenDue(const std::stop_token& stopping);

    std::size_t lineBytes_;
    std::mutex mutex_;
    std::array<Line, 4> lines_;
    bool changed_ = false;
    std::condition_variable_any change_;
    std::jthread starter_;
};

}  // namespace voxcast
