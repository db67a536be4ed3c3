#pragma once

#include <atomic>
#include <functional>

#include "render/scene/drawn_levels.h"
#include "render/scene/memory_shares.h"
#include "render/scene/scene_assembler.h"
#include "render/scene/scene_request.h"
#include "render/scene/sharpener.h"

namespace voxcast {

/// What a request is to be drawn from.
struct SceneChoice {
    /// This is there if the request can be answered at once. Otherwise `plan` says what to load.
    std::optional<Scene> scene;
    ScenePlan plan;
    Demand demand;
    /// The client's share of the budget, and the finest level that fits it.
    std::size_t share = 0;
    int bestLevel = 0;
};

/// Chooses the level and the regions for a request, from what is resident and from the client's fair share of
/// the budget. It loads nothing. Thread-safe.
class SceneChooser {
public:
    using Clock = std::chrono::steady_clock;

    /// `sharpen` is called when a quick frame has made do with coarser voxels than would fit.
    SceneChooser(const ResourceCache& cache, const LoadQueue& loads, const SceneAssembler& assembler,
                 std::function<void(FinerVoxels)> sharpen)
        : cache_(cache), loads_(loads), assembler_(assembler), sharpen_(std::move(sharpen)) {}

    /// Tries no level finer than `firstLevel`. Throws if no level fits the whole budget.
    SceneChoice choose(const SceneRequest& request, int firstLevel, Clock::time_point now);

    /// Remembers the level that a client is shown, for its later questions about the view.
    void noteAnswer(const SceneRequest& request, const Demand& demand, const Scene& scene);
    /// Keeps a client's claim to its share alive while it waits for a load.
    void noteWaiting(const SceneRequest& request, const Demand& demand, Clock::time_point now,
                     Clock::duration waited);
    /// Call it when something was evicted or found no room. For a while, even views that are resident then
    /// keep to their shares.
    void noteScarcity(Clock::time_point now) { scarceUntil_ = now + MemoryShares::kActiveFor; }

private:
    void chooseQuickly(const SceneRequest& request, ScenePlanner& planner, SceneChoice& choice) const;

    const ResourceCache& cache_;
    const LoadQueue& loads_;
    const SceneAssembler& assembler_;
    std::function<void(FinerVoxels)> sharpen_;
    MemoryShares shares_;
    DrawnLevels drawn_;
    std::atomic<Clock::time_point> scarceUntil_{};
};

}  // namespace voxcast
