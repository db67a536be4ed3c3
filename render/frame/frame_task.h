#pragma once

#include "render/frame/frame_output.h"
#include "render/scene/scene.h"
#include "render/schedule/scheduler.h"

namespace voxcast {

/// What all frames share.
struct FrameServices {
    const BackendLimits& limits;
    ResourceCache& cache;
    SumsPool& sumsPool;
    Encoders& encoders;
};

/// Draws and encodes one frame: in one job where it is cheap enough, and otherwise in several turns.
std::unique_ptr<Task> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                    Done<Frame> done);

}  // namespace voxcast
