#include "render/frame/image_queue.h"

#include <algorithm>
#include <chrono>

namespace voxcast {
namespace {

constexpr std::size_t kBytesPerPixel = 4;
/// A larger image counts as a poster. The image of a 5K screen is just within this limit.
constexpr std::size_t kLargestScreenBytes = 64 << 20;
/// Cancellation only sets a flag, so the queue polls at this interval. It must notice soon, since a waiting
/// frame keeps its voxels from being evicted.
constexpr std::chrono::milliseconds kLookForCancelled{50};

enum LineKind : std::uint8_t { Moving, Resting, Screens, Posters };

LineKind lineOf(const FrameSpec& spec, std::size_t bytes) {
    if (bytes > kLargestScreenBytes) return Posters;
    if (spec.resting) return Resting;
    return spec.quick ? Moving : Screens;
}

}  // namespace

ImageQueue::ImageQueue(std::size_t bytes)
    : lineBytes_(bytes / std::tuple_size_v<decltype(lines_)>),
      starter_([this](const std::stop_token& stopping) { startWhenDue(stopping); }) {}

void ImageQueue::submit(const FrameRequest& request, Start start) {
    const FrameSpec& spec = request.spec;
    const std::size_t bytes = kBytesPerPixel * spec.size[0] * (spec.rows ? spec.rows->count : spec.size[1]);
    const Room room{&lines_[lineOf(spec, bytes)], request.account.get(), bytes};
    std::unique_lock lock(mutex_);
    if (room.line->waiting.empty() && take(room)) {
        lock.unlock();
        return start(room);
    }
    room.line->waiting.push_back({room, request.cancelled, std::move(start)});
    changed_ = true;
    change_.notify_one();
}

void ImageQueue::release(const Room& room) {
    if (!room.line) return;
    Line& line = *room.line;
    const std::lock_guard lock(mutex_);
    line.usedBytes -= room.bytes;
    std::size_t& own = line.usedByAccount[room.account];
    own -= room.bytes;
    if (own == 0) line.usedByAccount.erase(room.account);
    if (line.waiting.empty()) return;
    changed_ = true;
    change_.notify_one();
}

void ImageQueue::stop() {
    starter_ = {};
}

bool ImageQueue::take(const Room& room) const {
    Line& line = *room.line;
    const std::size_t most = lineBytes_ / (line.usedByAccount.contains(room.account) ? 2 : 1);
    if (line.usedBytes > 0 && line.usedBytes + room.bytes > most) return false;
    line.usedBytes += room.bytes;
    line.usedByAccount[room.account] += room.bytes;
    return true;
}

void ImageQueue::moveUp(Line& line, std::list<Waiting>& due) const {
    bool blocked = false;
    for (auto next = line.waiting.begin(); next != line.waiting.end();) {
        const auto frame = next++;
        const bool cancelled = frame->cancelled && *frame->cancelled;
        if (cancelled) frame->room = {};
        if (cancelled || (!blocked && take(frame->room))) {
            due.splice(due.end(), line.waiting, frame);
        } else if (!line.usedByAccount.contains(frame->room.account)) {
            blocked = true;
        }
    }
}

void ImageQueue::startWhenDue(const std::stop_token& stopping) {
    while (true) {
        std::list<Waiting> due;
        std::unique_lock lock(mutex_);
        const auto changed = [this] { return std::exchange(changed_, false); };
        if (std::ranges::all_of(lines_, [](const Line& line) { return line.waiting.empty(); })) {
            change_.wait(lock, stopping, changed);
        } else {
            change_.wait_for(lock, stopping, kLookForCancelled, changed);
        }
        if (stopping.stop_requested()) return;
        for (Line& line : lines_) moveUp(line, due);
        lock.unlock();
        for (const Waiting& frame : due) frame.start(frame.room);
    }
}

}  // namespace voxcast
