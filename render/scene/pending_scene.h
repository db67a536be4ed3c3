#pragma once

#include <variant>

#include "render/scene/scene_chooser.h"

namespace voxcast {

/// A request that could not be answered at once, on its way to a scene. Only the scene loader's thread may
/// advance it.
///
///     Choosing --> Loading --> the scene
///       ^  |        ^  |
///       |  v        |  |
///       | WaitingForRoom
///       +--------------+   a load ran out of memory, so a coarser level is tried
class PendingScene {
public:
    using Clock = std::chrono::steady_clock;

    struct Services {
        ResourceCache& cache;
        LoadQueue& loads;
        const SceneAssembler& assembler;
        SceneChooser& chooser;
    };

    PendingScene(SceneRequest request, const Services& services, Clock::time_point now);

    /// Goes as far as it can without waiting, and gives the scene once that is ready. Throws if the request
    /// has failed or was cancelled.
    std::optional<Scene> advance(Clock::time_point now);

    [[nodiscard]] const SceneRequest& request() const { return request_; }
    [[nodiscard]] bool waitsForRoom() const { return std::holds_alternative<WaitingForRoom>(state_); }
    /// When advance() must next be called, if no load ends and no memory is freed before.
    [[nodiscard]] Clock::time_point deadline(Clock::time_point now) const;

private:
    /// Its level is still to be chosen. After a failure that waits a moment, for memory to be freed.
    struct Choosing {
        Clock::time_point notBefore;
    };
    /// What it lacks does not fit beside what others have leased.
    struct WaitingForRoom {
        Clock::time_point since;
    };
    /// All that it lacks has room, and is queued or being read.
    struct Loading {
        Admission admission;
    };

    std::optional<Scene> seekScene(Clock::time_point now);
    /// Returns whether all the loads have succeeded.
    bool followLoads(const Admission& admission, Clock::time_point now);
    void reportProgress(const Admission& admission, Clock::time_point now);
    [[nodiscard]] std::optional<Scene> assembleChoice() const;

    /// Enters the state Loading if the plan finds room, and returns whether it did.
    bool startLoading(const ScenePlan& plan, int bestLevel, ScenePlanner& planner);
    bool startLoadingCoarser(ScenePlanner& planner);
    void waitForRoom(ScenePlanner& planner, Clock::time_point now);
    [[nodiscard]] bool canGoCoarser() const;

    SceneRequest request_;
    Services services_;
    Clock::time_point began_;
    Clock::time_point nextReport_;
    /// The finest level that it may still try.
    int firstLevel_ = 0;
    SceneChoice choice_;
    std::variant<Choosing, WaitingForRoom, Loading> state_;
};

}  // namespace voxcast
