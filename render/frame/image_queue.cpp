#include "render/frame/image_queue.h"

#include <algorithm>
#include <array>
#include <chrono>

namespace voxcast {
namespace {

constexpr std::size_t kBytesPerPixel = 4;
/// A larger image counts as a poster. The image of a 5K screen is just within this limit.
constexpr std::size_t kLargestScreenBytes = 64 << 20;
/// Cancellation only sets a flag, so the queue polls at this interval.
constexpr std::chrono::milliseconds kLookForCancelled{50};

/// The most turns that a frame of each class of cost takes, but for the last class.
constexpr std::array<double, 3> kMostTurns{4, 256, 16384};
constexpr std::size_t kCostClasses = kMostTurns.size() + 1;

constexpr std::size_t kMovingLine = 0;
constexpr std::size_t kPosterLine = 1;
constexpr std::size_t kFirstRestingLine = 2;
constexpr std::size_t kFirstScreenLine = kFirstRestingLine + kCostClasses;
constexpr std::size_t kLines = kFirstScreenLine + kCostClasses;

std::size_t lineOf(const FrameSpec& spec, std::size_t bytes, double turns) {
    if (bytes > kLargestScreenBytes) return kPosterLine;
    if (spec.quick && !spec.resting) return kMovingLine;
    const auto costClass = std::ranges::lower_bound(kMostTurns, turns) - kMostTurns.begin();
    return (spec.resting ? kFirstRestingLine : kFirstScreenLine) + costClass;
}

}  // namespace

ImageQueue::ImageQueue(std::size_t bytes) : lines_(kLines) {
    for (std::size_t i = 0; i < kLines; ++i)
        lines_[i].bytes = bytes / 4 / (i < kFirstRestingLine ? 1 : kCostClasses);
    starter_ = std::jthread([this](const std::stop_token& stopping) { startWhenDue(stopping); });
}

ImageQueue::Room ImageQueue::roomFor(const FrameRequest& request, double turns) {
    const FrameSpec& spec = request.spec;
    const std::size_t bytes = kBytesPerPixel * spec.size[0] * (spec.rows ? spec.rows->count : spec.size[1]);
    return {&lines_[lineOf(spec, bytes, turns)], request.account.get(), bytes};
}

std::optional<ImageQueue::Room> ImageQueue::tryTake(const FrameRequest& request, double turns) {
    const Room room = roomFor(request, turns);
    const std::lock_guard lock(mutex_);
    return room.line->waiting.empty() && take(room) ? std::optional(room) : std::nullopt;
}

void ImageQueue::wait(const FrameRequest& request, double turns, Start start) {
    const Room room = roomFor(request, turns);
    const std::lock_guard lock(mutex_);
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

bool ImageQueue::take(const Room& room) {
    Line& line = *room.line;
    const std::size_t most = line.bytes / (line.usedByAccount.contains(room.account) ? 2 : 1);
    if (line.usedBytes > 0 && line.usedBytes + room.bytes > most) return false;
    line.usedBytes += room.bytes;
    line.usedByAccount[room.account] += room.bytes;
    return true;
}

void ImageQueue::moveUp(Line& line, std::list<Waiting>& due) {
    bool blocked = false;
    for (auto next = line.waiting.begin(); next != line.waiting.end();) {
        const auto frame = next++;
        const bool cancelled = isSet(frame->cancelled);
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
