#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "render/renderer.h"
#include "render/resident_texture.h"
#include "render/worker_pool.h"

namespace voxcast {

/// Turns resolved views into scenes. A texture that many ask for together is loaded once, and those
/// who wait for it hold no thread.
class SceneLoader {
public:
    SceneLoader(Backend& backend, ResourceCache& cache);

    /// Never blocks. Where everything is resident, `done` is called at once.
    void load(std::shared_ptr<const ResolvedView> view, LoadProgress progress, Done<Scene> done);

    /// Abandons the loads that are under way.
    void stop();

private:
    struct Request;
    using RequestPtr = std::shared_ptr<Request>;

    void advance(const RequestPtr& request);
    void runLoad(const Volume& volume, const Region& region);
    void reportProgress(const Volume& volume, const std::string& key, double fraction);

    Backend& backend_;
    ResourceCache& cache_;
    std::atomic<bool> stopping_ = false;

    /// Guards the two maps, whose keys are those of textures.
    std::mutex mutex_;
    std::map<std::string, std::vector<RequestPtr>> waiting_;
    /// A series takes its default look from its first time point, so that it does not flicker.
    std::map<std::string, ValueSummary> firstSummaries_;

    WorkerPool loaders_;
};

}  // namespace voxcast
