#include "render/scene_loader.h"

#include "render/log.h"
#include "render/stopwatch.h"

namespace voxcast {
namespace {

constexpr unsigned kConcurrentLoads = 4;
constexpr double kProgressIntervalMs = 100;

Region regionOf(const ResolvedLayer& layer, int level, int time) {
    return {level, time, layer.channel, {.size = layer.volume->header().levels[level].size}};
}

}  // namespace

struct SceneLoader::Request {
    Scene scene;
    LoadProgress progress;
    Done<Scene> done;
    /// Whether it waits for a first time point that it will not draw.
    bool needsOnlySummary = false;
    /// The texture that it was waiting to draw.
    TextureLease arrived;
};

SceneLoader::SceneLoader(Backend& backend, ResourceCache& cache)
    : backend_(backend), cache_(cache), loaders_(kConcurrentLoads) {}

void SceneLoader::load(std::shared_ptr<const ResolvedView> view, LoadProgress progress, Done<Scene> done) {
    advance(
        std::make_shared<Request>(Request{{.view = std::move(view)}, std::move(progress), std::move(done)}));
}

void SceneLoader::stop() {
    stopping_ = true;
    loaders_.stop();
}

void SceneLoader::advance(const RequestPtr& request) {
    Scene& scene = request->scene;
    while (scene.layers.size() < scene.view->layers.size()) {
        const ResolvedLayer& layer = scene.view->layers[scene.layers.size()];
        const int level = scene.view->level;

        std::unique_lock lock(mutex_);
        const auto first = firstSummaries_.find(textureKey(*layer.volume, regionOf(layer, level, 0)));
        const bool summarised = first != firstSummaries_.end();
        const Region region = regionOf(layer, level, summarised ? layer.time : 0);
        const std::string key = textureKey(*layer.volume, region);
        TextureLease texture = std::move(request->arrived);
        if (!texture && summarised) texture = cache_.find<ResidentTexture>(key);
        if (!texture) {
            request->needsOnlySummary = region.time != layer.time;
            std::vector<RequestPtr>& waiting = waiting_[key];
            waiting.push_back(request);
            if (waiting.size() == 1) {
                loaders_.post([this, volume = layer.volume, region] { runLoad(*volume, region); });
            }
            return;
        }
        // A simulation often starts from nothing, which says nothing about its later values.
        const ValueSummary summary = first->second.constant ? texture->summary : first->second;
        lock.unlock();
        scene.layers.push_back(
            {std::move(texture), completeLook(layer.look, layer.volume->header(), layer.channel, summary)});
    }
    request->done(std::move(scene));
}

void SceneLoader::runLoad(const Volume& volume, const Region& region) {
    const std::string key = textureKey(volume, region);
    const Stopwatch stopwatch;
    double nextReport = 0;
    Result<TextureLease> loaded = attempt([&] {
        return loadTexture(volume, region, backend_, cache_, [&](double fraction) {
            if (stopping_) fail(ErrorKind::Cancelled, "the server is stopping");
            if (stopwatch.milliseconds() < nextReport) return;
            nextReport = stopwatch.milliseconds() + kProgressIntervalMs;
            reportProgress(volume, key, fraction);
        });
    });

    std::vector<RequestPtr> requests;
    {
        const std::lock_guard lock(mutex_);
        requests = std::move(waiting_.extract(key).mapped());
        if (loaded.ok() && region.time == 0) firstSummaries_.emplace(key, loaded.value()->summary);
    }
    if (!loaded.ok()) {
        for (const RequestPtr& request : requests) request->done(loaded.error());
        return;
    }
    log::info("loaded '{}' (channel {}, time {}) in {:.0f} ms; {} resident", volume.id, region.channel,
              region.time, stopwatch.milliseconds(), describeBytes(cache_.usedBytes()));

    // This thread gives up its lease before anyone goes on: their next load may need the memory.
    for (const RequestPtr& request : requests) {
        if (!request->needsOnlySummary) request->arrived = loaded.value();
    }
    loaded.value().reset();
    for (const RequestPtr& request : requests) advance(request);
}

void SceneLoader::reportProgress(const Volume& volume, const std::string& key, double fraction) {
    std::unique_lock lock(mutex_);
    const std::vector<RequestPtr> requests = waiting_.at(key);
    lock.unlock();
    for (const RequestPtr& request : requests) {
        if (!request->progress) continue;
        const Scene& scene = request->scene;
        request->progress(volume.id, (static_cast<double>(scene.layers.size()) + fraction) /
                                         static_cast<double>(scene.view->layers.size()));
    }
}

}  // namespace voxcast
