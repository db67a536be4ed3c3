#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

#include "render/base/result.h"
#include "render/cache/series_preloader.h"
#include "render/scene/drawn_levels.h"
#include "render/scene/memory_shares.h"
#include "render/scene/scene_assembler.h"
#include "render/schedule/requests.h"

namespace voxcast {

struct SceneRequest {
    enum class Need {
        /// The finest voxels that fit.
        Finest,
        /// The best that are resident or quick to load. Finer ones are then loaded for later frames.
        Quick,
        /// No voxels: only the looks, and the level that this viewer was last shown, or that Finest would
        /// give.
        Looks,
    };

    std::shared_ptr<const ResolvedView> view;
    Need need = Need::Finest;
    /// The request is given up once this has gone.
    std::weak_ptr<Account> account;
    CancelFlag cancelled;
    LoadProgress progress;
    /// How often its frame has run out of memory, and at which level the last time.
    int failures = 0;
    int failedLevel = 0;
    /// Whether it is for a picture, and not for a question about one.
    bool shown = false;
};

/// Turns resolved views into scenes: it chooses their levels and regions, and loads those. A texture that
/// many ask for together is loaded once. Requests that must wait, for voxels or for room, are all tended by
/// one thread.
class SceneLoader {
public:
    /// `reclaim` is called while a request finds no room, to free what the cache cannot.
    SceneLoader(Backend& backend, ResourceCache& cache, std::function<void()> reclaim);
    ~SceneLoader();

    /// Never blocks. Where what it needs is resident, `done` is called at once.
    void load(SceneRequest request, Done<Scene> done);

    /// Loads the view's other time points in the background, while they fit in what is free.
    void preloadSeries(const ResolvedView& view);

    /// As Renderer::offerMesh().
    void offer(LoadedMesh mesh);

    SurveyResults& surveyResults() { return surveys_; }

    /// Abandons the loads that are under way.
    void stop();

private:
    using Clock = std::chrono::steady_clock;
    struct Waiter;

    // On any thread.
    /// Where it gives nothing, the waiter's plan says what to load.
    std::optional<Scene> serve(Waiter& waiter, Clock::time_point now);
    std::optional<Scene> serveQuickly(Waiter& waiter, ScenePlanner& planner);
    void rememberLevel(const Waiter& waiter, const Scene& scene);
    void enqueue(Waiter waiter);
    void wake();

    // On its own thread.
    void tendWaiters();
    void takeOn(std::list<Waiter>& arrived);
    /// Nothing while it must go on waiting.
    std::optional<Scene> advance(Waiter& waiter, Clock::time_point now);
    /// Returns whether its loads have all ended.
    bool followLoads(Waiter& waiter, Clock::time_point now);
    bool admit(Waiter& waiter, const ScenePlan& plan, ScenePlanner& planner);
    void findRoom(Waiter& waiter, Clock::time_point now);

    ResourceCache& cache_;
    std::function<void()> reclaim_;
    SurveyResults surveys_;
    SceneAssembler assembler_{cache_, surveys_};
    MemoryShares shares_;
    DrawnLevels drawn_;
    /// Until then memory is scarce, and even a view that is resident keeps to its share.
    std::atomic<Clock::time_point> scarceUntil_{};

    /// Guards the five members after it.
    std::mutex mutex_;
    std::list<Waiter> arrived_;
    std::vector<std::vector<TextureSpec>> arrivedSeries_;
    std::vector<LoadedMesh> arrivedMeshes_;
    bool woken_ = false;
    bool stopping_ = false;
    std::condition_variable changed_;

    LoadQueue loads_;
    SeriesPreloader preloader_{cache_, loads_};
    std::list<Waiter> waiters_;
    /// Whether any found no room in this round.
    bool starved_ = false;
    std::thread thread_;
};

}  // namespace voxcast
