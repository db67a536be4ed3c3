#pragma once

#include "render/casting/brick_caster.h"
#include "render/frame/frame_output.h"
#include "render/scene/scene.h"
#include "render/schedule/scheduler.h"

namespace voxcast {

/// Whether a frame makes do with what is resident or quick to load.
inline bool isHurried(const FrameSpec& spec) {
    return spec.quick && !spec.resting;
}

/// What all frames share.
struct FrameServices {
    JobServices jobs;
    SumsPool& sumsPool;
    Encoders& encoders;
};

/// Draws and encodes one frame: in one job where it is cheap enough, and otherwise in several turns.
class FrameTask : public Task {
public:
    /// Its view, set to the level that is drawn.
    [[nodiscard]] virtual const ResolvedView& view() const = 0;
    /// An estimate of how many turns the whole frame takes.
    [[nodiscard]] virtual double turns() const = 0;

    /// This is false while some pixels wait for bricks.
    [[nodiscard]] virtual bool canBePutAside() const = 0;
    /// Lets go of the scene between two turns, and keeps what has been drawn.
    virtual void putAside() = 0;
    /// `scene` must be of the same view and level as before.
    virtual void takeUp(Scene scene) = 0;
};

std::unique_ptr<FrameTask> makeFrameTask(Scene scene, FrameRequest request, const FrameServices& services,
                                         Done<Frame> done);

}  // namespace voxcast
