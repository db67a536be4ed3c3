#include "api/link_window.h"

#include <algorithm>
#include <optional>

namespace voxcast {
namespace {

using namespace std::chrono_literals;

constexpr double kFirstWindowBytes = 256 * 1024;
/// Above 1, so that the measured rate can grow.
constexpr double kHeadroom = 1.25;
/// Tiny frames must not pile up in a slow client either.
constexpr std::size_t kMostFrames = 32;
constexpr auto kRateMemory = 2s;
constexpr auto kRoundTripMemory = 10s;

}  // namespace

double LinkWindow::windowBytes() const {
    return rates_.empty() ? kFirstWindowBytes : kHeadroom * rates_.front().bytesPerSecond * roundTripSeconds_;
}

bool LinkWindow::hasRoom(int unfinished) const {
    if (unacknowledged_.empty()) return true;
    if (unacknowledged_.size() + unfinished >= kMostFrames) return false;
    return sentBytes_ - deliveredBytes_ + lastFrameBytes_ * unfinished < windowBytes();
}

std::int64_t LinkWindow::sent(std::size_t bytes, Time now) {
    lastFrameBytes_ = static_cast<double>(bytes);
    sentBytes_ += lastFrameBytes_;
    unacknowledged_.push_back({++lastSent_, lastFrameBytes_, now, deliveredBytes_});
    return lastSent_;
}

void LinkWindow::acknowledged(std::int64_t frame, Time now) {
    std::optional<Unacknowledged> newest;
    while (!unacknowledged_.empty() && unacknowledged_.front().frame <= frame) {
        newest = unacknowledged_.front();
        deliveredBytes_ += newest->bytes;
        unacknowledged_.pop_front();
    }
    if (!newest) return;

    const double seconds = std::max(std::chrono::duration<double>(now - newest->sentAt).count(), 1e-6);
    const double delivered = deliveredBytes_ - newest->deliveredBefore;
    // Only a frame that had the link to itself may raise the estimate: the others include queueing.
    const bool wasAlone = delivered == newest->bytes;
    if (rates_.empty() || seconds <= roundTripSeconds_ ||
        (wasAlone && now - roundTripMeasuredAt_ > kRoundTripMemory)) {
        roundTripSeconds_ = seconds;
        roundTripMeasuredAt_ = now;
    }

    const RateSample sample{now, delivered / seconds};
    while (!rates_.empty() && rates_.back().bytesPerSecond <= sample.bytesPerSecond) rates_.pop_back();
    rates_.push_back(sample);
    while (now - rates_.front().at > kRateMemory) rates_.pop_front();
}

}  // namespace voxcast
