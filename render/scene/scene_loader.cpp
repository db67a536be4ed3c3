#include "render/scene/scene_loader.h"

#include <algorithm>

#include "render/base/log.h"

namespace voxcast {
namespace {

using namespace std::chrono_literals;
using Need = SceneRequest::Need;

/// Neither a cancel flag nor the end of a lease wakes anybody.
constexpr auto kPollInterval = 10ms;
constexpr auto kProgressInterval = 100ms;
/// A load outlives its last waiter by this, since a pane's next frame often wants it again.
constexpr auto kLoadGrace = 500ms;
/// How long after a quick frame finer voxels are still loaded for the next ones.
constexpr auto kSharpenFor = 1500ms;
/// How long a request waits for leased memory before it goes coarser, and before it is refused.
constexpr auto kCoarserAfter = 1s;
constexpr auto kRefuseAfter = 30s;
/// A frame that ran out of memory is first only tried again, then after evictions, and then coarser.
constexpr int kFailuresToEvict = 2;
constexpr int kFailuresToGoCoarser = 4;

bool isQuickToRead(const TextureSpec& texture) {
    return voxelCount(texture.source().box.size) <= kQuickVoxels;
}

bool isReduced(const TextureSpec& texture) {
    return texture.levelSpec.isReduced();
}

}  // namespace

struct SceneLoader::Waiter : SceneRequest {
    /// Empty where it only loads finer voxels for a viewer's later frames.
    Done<Scene> done;
    Clock::time_point began;
    Clock::time_point notBefore;
    Clock::time_point nextReport;
    std::optional<Clock::time_point> starvedSince;

    Demand demand;
    /// Its share of the budget, the finest level that it may still try, and the finest that fits both.
    std::size_t room = 0;
    int firstLevel = 0;
    int bestLevel = 0;
    ScenePlan plan;
    Admission admission;

    [[nodiscard]] bool canGoCoarser() const {
        return !view->requestedLevel && plan.level + 1 < view->levelCount;
    }
};

SceneLoader::SceneLoader(Backend& backend, ResourceCache& cache, std::function<void()> reclaim)
    : cache_(cache),
      reclaim_(std::move(reclaim)),
      loads_(backend, cache, surveys_, [this] { wake(); }),
      thread_([this] { tendWaiters(); }) {}

SceneLoader::~SceneLoader() {
    stop();
}

void SceneLoader::load(SceneRequest request, Done<Scene> done) {
    Waiter waiter{std::move(request), std::move(done), Clock::now()};
    if (waiter.failures > 0) {
        waiter.notBefore = waiter.began + kPollInterval * (1 << std::min(waiter.failures, 5));
        if (waiter.failures >= kFailuresToGoCoarser) waiter.firstLevel = waiter.failedLevel + 1;
        return enqueue(std::move(waiter));
    }
    Result<std::optional<Scene>> scene = attempt([&] { return serve(waiter, waiter.began); });
    if (!scene.ok()) return waiter.done(scene.error());
    auto& served = scene.value();
    if (!served) return enqueue(std::move(waiter));
    rememberLevel(waiter, *served);
    waiter.done(std::move(*served));
}

void SceneLoader::rememberLevel(const Waiter& waiter, const Scene& scene) {
    // A quick frame can be a view's last, and a level that is named needs no remembering.
    if (waiter.shown && !scene.provisional && !waiter.view->requestedLevel)
        drawn_.record(waiter.account, waiter.demand, scene.view->level);
}

std::optional<Scene> SceneLoader::serve(Waiter& waiter, Clock::time_point now) {
    const auto account = waiter.account.lock();
    if (!account) fail(ErrorKind::Cancelled, "the viewer has left");
    ScenePlanner planner(*waiter.view, cache_.budget());
    const std::size_t capacity = loads_.capacity(now);
    ScenePlan& plan = waiter.plan = planner.finest(capacity);
    if (!plan.fits(cache_.budget()))
        throw Error(plan.fitsTextures() ? ErrorKind::OutOfMemory : ErrorKind::Limit, planner.whyNot(plan));
    waiter.demand = demandOf(*waiter.view, plan);
    // The shares may have changed since the picture was drawn.
    if (const auto level = waiter.need == Need::Looks ? drawn_.find(account, waiter.demand) : std::nullopt) {
        if (auto scene = assembler_.looksOf(waiter.view, *level)) return scene;
    }
    shares_.note(account, waiter.demand, now);

    const auto assemble = [&] {
        return waiter.need == Need::Looks ? assembler_.looksOf(waiter.view, plan.level)
                                          : assembler_.assemble(waiter.view, plan);
    };
    if (waiter.need != Need::Looks && waiter.firstLevel == 0 && now >= scarceUntil_.load()) {
        if (auto scene = assemble()) return scene;
    }
    waiter.room = shares_.shareOf(*account, waiter.demand.subject, capacity, now);
    if (!plan.fits(waiter.room) || plan.level < waiter.firstLevel)
        plan = planner.finest(waiter.room, waiter.firstLevel);
    waiter.bestLevel = plan.level;
    if (auto scene = assemble()) return scene;
    if (waiter.need == Need::Finest || waiter.view->requestedLevel) return std::nullopt;
    return serveQuickly(waiter, planner);
}

std::optional<Scene> SceneLoader::serveQuickly(Waiter& waiter, ScenePlanner& planner) {
    // A level that did not fit beside the region would be evicted at each rest, and read again for each move.
    const std::size_t taken = waiter.plan.isWhole() ? 0 : std::min(waiter.plan.bytes, waiter.room / 16 * 15);
    ScenePlan whole = planner.finestWhole(waiter.room - taken, waiter.bestLevel);
    if (auto scene = assembler_.bestResident(waiter.view, planner, waiter.bestLevel + 1)) {
        scene->provisional = true;
        // Regions wait for the view to rest, since the next frame would want another.
        // Nor is a whole file read again for a view that a region will serve.
        const bool worthLoading = waiter.plan.isWhole() || std::ranges::none_of(whole.textures, isReduced);
        if (worthLoading && scene->view->level > whole.level) {
            Waiter sharpening{{.view = waiter.view, .account = waiter.account}, nullptr, Clock::now()};
            sharpening.demand.subject = waiter.demand.subject;
            sharpening.bestLevel = waiter.bestLevel;
            sharpening.plan = std::move(whole);
            enqueue(std::move(sharpening));
        }
        return scene;
    }
    if (!std::ranges::all_of(waiter.plan.textures, isQuickToRead) ||
        (!waiter.plan.isWhole() && !assembler_.looksOf(waiter.view, waiter.plan.level))) {
        waiter.plan = planner.finestWhole(waiter.room, std::max(whole.level, planner.quickLevel()));
    }
    return std::nullopt;
}

void SceneLoader::preloadSeries(const ResolvedView& view) {
    const auto isSeries = [](const Voxels& voxels) { return voxels.volume->header().timepoints > 1; };
    if (std::ranges::none_of(view.voxels(), isSeries)) return;
    const ScenePlanner planner(view, cache_.budget());
    // Nobody has asked for a large pyramid's fine levels at those times.
    const ScenePlan plan = planner.whole(view.requestedLevel.value_or(planner.quickLevel()));
    if (!plan.fits(cache_.budget())) return;
    {
        const std::lock_guard lock(mutex_);
        std::ranges::copy_if(plan.textures, std::back_inserter(arrivedSeries_.emplace_back()), isSeries);
    }
    wake();
}

void SceneLoader::offer(LoadedMesh mesh) {
    {
        const std::lock_guard lock(mutex_);
        arrivedMeshes_.push_back(std::move(mesh));
    }
    wake();
}

void SceneLoader::enqueue(Waiter waiter) {
    {
        const std::lock_guard lock(mutex_);
        arrived_.push_back(std::move(waiter));
    }
    wake();
}

void SceneLoader::wake() {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    changed_.notify_one();
}

void SceneLoader::stop() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    wake();
    if (thread_.joinable()) thread_.join();
    loads_.stop();
}

void SceneLoader::tendWaiters() {
    while (true) {
        std::unique_lock lock(mutex_);
        if (waiters_.empty() && !loads_.needsTending()) changed_.wait(lock, [this] { return woken_; });
        changed_.wait_for(lock, kPollInterval, [this] { return woken_; });
        if (stopping_) return;
        woken_ = false;
        std::list<Waiter> arrived = std::exchange(arrived_, {});
        const auto series = std::exchange(arrivedSeries_, {});
        std::vector<LoadedMesh> meshes = std::exchange(arrivedMeshes_, {});
        lock.unlock();

        takeOn(arrived);
        const Clock::time_point now = Clock::now();
        const std::uint64_t evictions = cache_.evictions();
        for (LoadedMesh& mesh : meshes) loads_.offer(std::move(mesh), now);
        starved_ = false;
        std::vector<std::pair<Done<Scene>, Result<Scene>>> answers;
        for (auto waiter = waiters_.begin(); waiter != waiters_.end();) {
            Result<std::optional<Scene>> scene = attempt([&] { return advance(*waiter, now); });
            if (scene.ok() && !scene.value()) {
                ++waiter;
                continue;
            }
            if (scene.ok()) rememberLevel(*waiter, *scene.value());
            if (scene.ok() && waiter->failures >= kFailuresToEvict)
                cache_.release(std::size_t{4} << (20 + 2 * waiter->failures));
            if (waiter->done) {
                answers.emplace_back(std::move(waiter->done),
                                     scene.ok() ? Result<Scene>(std::move(*scene.value())) : scene.error());
            }
            waiter = waiters_.erase(waiter);
        }
        if (starved_ || cache_.evictions() != evictions) scarceUntil_ = now + MemoryShares::kActiveFor;
        for (const std::vector<TextureSpec>& shown : series) preloader_.add(shown);
        preloader_.tend(now);
        loads_.tend(starved_ ? now : now - kLoadGrace);
        for (auto& [done, scene] : answers) done(std::move(scene));
    }
}

// A viewer's newest wish for finer voxels replaces its last, unless that one failed a moment ago.
void SceneLoader::takeOn(std::list<Waiter>& arrived) {
    for (Waiter& next : arrived) {
        const auto last = std::ranges::find_if(waiters_, [&](const Waiter& other) {
            return !next.done && !other.done && other.demand.subject == next.demand.subject &&
                   other.account.lock() == next.account.lock();
        });
        if (last == waiters_.end()) {
            waiters_.push_back(std::move(next));
        } else if (last->notBefore < next.began) {
            *last = std::move(next);
        }
    }
}

std::optional<Scene> SceneLoader::advance(Waiter& waiter, Clock::time_point now) {
    if ((waiter.cancelled && *waiter.cancelled) || waiter.account.expired() ||
        (!waiter.done && now > waiter.began + kSharpenFor)) {
        fail(ErrorKind::Cancelled, "the frame was cancelled");
    }
    if (now < waiter.notBefore || !followLoads(waiter, now)) return std::nullopt;
    const auto assembleLoaded = [&]() -> std::optional<Scene> {
        if (waiter.need == Need::Looks) return assembler_.looksOf(waiter.view, waiter.bestLevel);
        auto scene = assembler_.assemble(waiter.view, waiter.plan);
        if (scene) scene->provisional = waiter.plan.level > waiter.bestLevel;
        return scene;
    };
    // What it waited for is drawn, even if the shares have changed meanwhile.
    if (auto scene = waiter.admission.loads.empty() ? std::nullopt : assembleLoaded()) return scene;
    if (auto scene = waiter.done ? serve(waiter, now) : std::nullopt) return scene;
    findRoom(waiter, now);
    if (waiter.starvedSince) return std::nullopt;
    if (waiter.admission.loads.empty()) return assembleLoaded();
    for (const LoadPtr& load : waiter.admission.loads) load->wantedAt = std::max(load->wantedAt, now);
    return std::nullopt;
}

bool SceneLoader::followLoads(Waiter& waiter, Clock::time_point now) {
    const Load* unfinished = nullptr;
    double fraction = 0;
    for (const LoadPtr& load : waiter.admission.loads) {
        load->wantedAt = std::max(load->wantedAt, now);
        const bool finished = load->finished;
        fraction += load->fraction / static_cast<double>(waiter.admission.loads.size());
        if (!finished) {
            unfinished = load.get();
        } else if (const auto& error = load->error) {
            if (!waiter.done) {
                waiter.notBefore = Clock::time_point::max();
            } else if (error->kind() == ErrorKind::OutOfMemory && waiter.canGoCoarser()) {
                log::warn("{}", error->what());
                waiter.firstLevel = waiter.plan.level + 1;
            } else {
                throw Error(*error);
            }
            waiter.admission = {};
            return false;
        }
    }
    if (!waiter.done || waiter.admission.loads.empty()) return !unfinished;
    if (const auto account = waiter.account.lock())
        shares_.note(account, waiter.demand, now, now - waiter.began);
    // A mesh has no fraction to show until it is read.
    const bool slowMesh = unfinished && unfinished->mesh && now > waiter.began + kProgressInterval;
    if (waiter.progress && (fraction > 0 || slowMesh) && now >= waiter.nextReport) {
        const Load& named = unfinished ? *unfinished : *waiter.admission.loads.back();
        waiter.progress((named.mesh ? waiter.view->volume : named.spec.volume)->id, std::min(fraction, 1.0));
        waiter.nextReport = now + kProgressInterval;
    }
    return !unfinished;
}

bool SceneLoader::admit(Waiter& waiter, const ScenePlan& plan, ScenePlanner& planner) {
    // Sharpening must not evict what the viewer is drawn from meanwhile.
    const auto coarser = [&] {
        return waiter.view->requestedLevel ? std::nullopt
                                           : assembler_.bestResident(waiter.view, planner, plan.level + 1);
    };
    std::optional<Scene> kept = waiter.done ? std::nullopt : coarser();
    std::optional<Admission> admission =
        assembler_.admit(*waiter.view, plan, waiter.need == Need::Looks, loads_);
    waiter.admission = admission.value_or(Admission{});
    if (!admission) return false;
    // Nor is that given up for a level which the back end then has no room for.
    if (waiter.done) kept = coarser();
    if (kept) waiter.admission.leases.push_back(std::make_shared<Scene>(std::move(*kept)));
    if (admission->addedTextures && plan.level > 0 && plan.level == waiter.bestLevel &&
        !waiter.view->requestedLevel) {
        log::warn("{}: {}", waiter.view->volume->id, planner.whyReduced(plan));
    }
    waiter.starvedSince.reset();
    return true;
}

void SceneLoader::findRoom(Waiter& waiter, Clock::time_point now) {
    ScenePlanner planner(*waiter.view, cache_.budget());
    if (admit(waiter, waiter.plan, planner)) return;
    if (!waiter.starvedSince) waiter.starvedSince = now;
    if (!waiter.done) return;
    starved_ = true;
    reclaim_();
    // A viewer's frame comes before what it might want later.
    for (Waiter& other : waiters_) {
        if (!other.done && other.account.lock() == waiter.account.lock()) other.began = {};
    }
    const Clock::duration starved = now - *waiter.starvedSince;
    for (int level = waiter.plan.level + 1;
         starved > kCoarserAfter && waiter.canGoCoarser() && level < waiter.view->levelCount; ++level) {
        ScenePlan plan = planner.finest(waiter.room, level);
        const int best = std::exchange(waiter.bestLevel, plan.level);
        if (admit(waiter, plan, planner)) {
            waiter.firstLevel = plan.level;
            waiter.plan = std::move(plan);
            return;
        }
        waiter.bestLevel = best;
    }
    // A load ends by itself, however long it takes.
    if (starved > kRefuseAfter && loads_.count() == 0)
        throw Error(ErrorKind::OutOfMemory, planner.whyNot(waiter.plan));
    if (loads_.count() > 0) waiter.starvedSince = std::max(*waiter.starvedSince, now - 2 * kCoarserAfter);
}

}  // namespace voxcast
