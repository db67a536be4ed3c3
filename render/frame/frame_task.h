#pragma once

#include "render/base/result.h"
#include "render/base/worker_pool.h"
#include "render/cache/resource_cache.h"
#include "render/frame/sums.h"
#include "render/scene/scene.h"
#include "render/schedule/requests.h"
#include "render/schedule/scheduler.h"

namespace voxcast {

/// Of the frames that were finished.
struct FrameTotals {
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<double> waitMs = 0;
    std::atomic<double> renderMs = 0;
    std::atomic<double> encodeMs = 0;

    void add(const Frame& frame) {
        ++frames;
        waitMs += frame.waitMs;
        renderMs += frame.renderMs;
        encodeMs += frame.encodeMs;
    }
};

struct FrameServices {
    const BackendLimits& limits;
    ResourceCache& cache;
    SumsPool& sumsPool;
    /// Apart, so that no moving frame waits behind a slow lossless one.
    WorkerPool& jpegEncoders;
    WorkerPool& losslessEncoders;
    FrameTotals& totals;
};

/// Draws and encodes one frame: in one job where it is small enough, and otherwise in slices.
std::unique_ptr<Task> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                    Done<Frame> done);

}  // namespace voxcast
