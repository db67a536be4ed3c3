#pragma once

#include <atomic>

#include "render/frame/frame_task.h"
#include "render/frame/image_queue.h"
#include "render/scene/scene_loader.h"

namespace voxcast {

/// Adds up the frames that were finished.
struct FrameTotals {
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<double> waitMs = 0;
    std::atomic<double> renderMs = 0;
    std::atomic<double> encodeMs = 0;
};

/// Takes each frame from its request to its answer: it gets the scene, then room for the image, then turns on
/// the lanes. A frame holds its scene only while it may draw, so that a frame which waits holds up no other.
/// Thread-safe.
class FrameDirector {
public:
    /// It borrows all of these.
    FrameDirector(const FrameServices& services, SceneLoader& loader, ImageQueue& images,
                  Scheduler& scheduler)
        : services_(services), loader_(loader), images_(images), scheduler_(scheduler) {}

    void draw(FrameRequest request, Done<Frame> done);

    [[nodiscard]] const FrameTotals& totals() const { return totals_; }

private:
    struct Drawing;
    class Stay;
    using DrawingPtr = std::shared_ptr<Drawing>;

    /// `begun` is the task that was put aside, or null.
    void requestScene(const DrawingPtr& drawing, const std::shared_ptr<FrameTask>& begun = nullptr);
    /// Gives null if the frame must first wait for room for its image.
    std::shared_ptr<FrameTask> begin(const DrawingPtr& drawing, Scene scene);
    void finishTry(const DrawingPtr& drawing, Result<Frame> frame);
    void answer(Drawing& drawing, Result<Frame> frame);

    FrameServices services_;
    SceneLoader& loader_;
    ImageQueue& images_;
    Scheduler& scheduler_;
    FrameTotals totals_;
};

}  // namespace voxcast
