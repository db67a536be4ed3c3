#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "render/base/result.h"
#include "render/cache/series_preloader.h"
#include "render/scene/pending_scene.h"

namespace voxcast {

/// Turns resolved views into scenes. A request whose voxels are resident is answered on its caller's thread.
/// The others are tended by the loader's own thread, which sleeps until something happens or a deadline
/// comes. A texture that many ask for together is loaded once.
class SceneLoader {
public:
    /// `reclaim` is called while a request finds no room, to free what the cache cannot.
    SceneLoader(Backend& backend, ResourceCache& cache, std::function<void()> reclaim);
    ~SceneLoader() { stop(); }

    /// Never blocks. Where what the request needs is resident, `done` is called at once.
    void load(SceneRequest request, Done<Scene> done);

    /// Whether a request that waits for room needs this scene to be let go.
    [[nodiscard]] bool isInTheWay(const ResolvedView& view) const;

    /// Says that this scene will not be let go just yet. A claim that needs its room then leaves others
    /// alone.
    void noteStaying(const ResolvedView& view);

    /// Loads the view's other time points in the background, while they fit in what is free.
    void preloadSeries(const ResolvedView& view);

    /// Does the work of Renderer::offerMesh().
    void offer(LoadedMesh mesh);

    /// Call it when a scene has been let go, since that may make room for a request that waits.
    void noteLeasesEnded();

    SurveyResults& surveyResults() { return surveys_; }

    /// Abandons the loads that are under way.
    void stop();

private:
    using Clock = std::chrono::steady_clock;

    struct Waiter {
        PendingScene pending;
        Done<Scene> done;
    };

    /// What other threads have handed over since the last round.
    struct Arrivals {
        std::list<Waiter> waiters;
        std::vector<FinerVoxels> wishes;
        std::vector<std::vector<TextureSpec>> series;
        std::vector<LoadedMesh> meshes;
    };

    /// Calls `add` with the arrivals, and wakes the thread.
    template <typename Add>
    void handOver(const Add& add);
    void wake();
    [[nodiscard]] ClaimPtr claim() const;
    [[nodiscard]] Demand demandOfDrawn(const ResolvedView& view) const;

    // These run on the loader's thread.
    void run(const std::stop_token& stopping);
    void tend(Arrivals arrivals);
    /// Advances the waiters in their order, and takes out those that have their answers.
    std::vector<std::pair<Done<Scene>, Result<Scene>>> advanceWaiters(Clock::time_point now);
    [[nodiscard]] std::optional<Clock::time_point> nextDeadline() const;

    ResourceCache& cache_;
    std::function<void()> reclaim_;
    SurveyResults surveys_;
    SceneAssembler assembler_{cache_, surveys_};

    /// Guards `claim_`, `arrivals_` and `woken_`.
    mutable std::mutex mutex_;
    ClaimPtr claim_;
    Arrivals arrivals_;
    bool woken_ = false;
    std::condition_variable_any wakeUp_;
    std::atomic<bool> wantsRoom_ = false;
    /// Whether a scene that the claim waits for has said, since the last round, that it is staying.
    std::atomic<bool> claimIsPutOff_ = false;

    LoadQueue loads_;
    SceneChooser chooser_;
    Sharpener sharpener_{cache_, assembler_, loads_};
    SeriesPreloader preloader_{cache_, loads_};
    std::list<Waiter> waiters_;
    std::jthread thread_;
};

}  // namespace voxcast
