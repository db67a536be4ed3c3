#include "render/picture_queue.h"

#include <vector>

namespace voxcast {
namespace {

constexpr std::size_t kBytesPerPixel = 4;
/// A 5K screen is just within it.
constexpr std::size_t kLargestScreenBytes = 64 << 20;

}  // namespace

bool PictureQueue::takeRoom(Line& line, std::size_t bytes) const {
    if (line.usedBytes > 0 && line.usedBytes + bytes > lineBytes_) return false;
    line.usedBytes += bytes;
    return true;
}

void PictureQueue::submit(FrameRequest request, Done<Frame> done) {
    const FrameSpec& spec = request.spec;
    const std::size_t bytes = kBytesPerPixel * spec.size[0] * (spec.rows ? spec.rows->count : spec.size[1]);
    Picture picture{std::move(request), std::move(done), bytes};
    Line& line = lines_[bytes > kLargestScreenBytes ? 1 : 0];
    std::unique_lock lock(mutex_);
    if (line.waiting.empty() && takeRoom(line, bytes)) {
        lock.unlock();
        return start(line, std::move(picture));
    }
    line.waiting.push_back(std::move(picture));
    starter_.post([this, &line] { moveUp(line); });
}

void PictureQueue::start(Line& line, Picture picture) {
    draw_(std::move(picture.request),
          [this, &line, bytes = picture.bytes, done = std::move(picture.done)](Result<Frame> frame) {
              {
                  const std::lock_guard lock(mutex_);
                  line.usedBytes -= bytes;
                  if (!line.waiting.empty()) starter_.post([this, &line] { moveUp(line); });
              }
              done(std::move(frame));
          });
}

void PictureQueue::moveUp(Line& line) {
    std::vector<Picture> cancelled;
    std::vector<Picture> admitted;
    std::unique_lock lock(mutex_);
    for (Picture& picture : std::exchange(line.waiting, {})) {
        if (picture.request.cancelled && *picture.request.cancelled) {
            cancelled.push_back(std::move(picture));
        } else if (line.waiting.empty() && takeRoom(line, picture.bytes)) {
            admitted.push_back(std::move(picture));
        } else {
            line.waiting.push_back(std::move(picture));
        }
    }
    lock.unlock();
    for (const Picture& picture : cancelled)
        picture.done(Error(ErrorKind::Cancelled, "the frame was cancelled"));
    for (Picture& picture : admitted) start(line, std::move(picture));
}

}  // namespace voxcast
