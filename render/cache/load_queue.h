#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <map>

#include "render/base/error.h"
#include "render/base/worker_pool.h"
#include "render/cache/resident_texture.h"
#include "render/cache/resource_cache.h"
#include "render/cache/survey_results.h"
#include "render/volume/mesh.h"

namespace voxcast {

/// The reading of one texture, survey or mesh, for all who wait for it.
struct Load {
    using Clock = std::chrono::steady_clock;
    /// Each has threads of its own, so that a small volume never waits behind large ones.
    enum class Size { Small, Large, Preload };

    explicit Load(AnyKey loaded) : key(std::move(loaded)) {}

    AnyKey key;
    /// That of the survey which it makes, if any.
    std::optional<AnyKey> surveyKey;
    /// Empty for a mesh.
    TextureSpec spec;
    MeshFilePtr mesh;
    /// Where they were offered, and need not be read.
    std::optional<Mesh> triangles;
    /// Empty for a survey.
    std::optional<ResourceCache::Reservation> reservation;
    Size size = Size::Small;
    /// Those who wait for it keep this up to date.
    Clock::time_point wantedAt = Clock::now();
    bool started = false;

    std::atomic<double> fraction = 0;
    std::atomic<bool> abandoned = false;
    /// The members after it may be read once it is set.
    std::atomic<bool> finished = false;
    std::shared_ptr<const void> lease;
    std::optional<Error> error;
};

using LoadPtr = std::shared_ptr<Load>;

/// Runs a few loads at a time, and stops those that nobody waits for. Only one thread may use it, but for
/// capacity().
class LoadQueue {
public:
    /// `finished` is called on a loading thread.
    LoadQueue(Backend& backend, ResourceCache& cache, SurveyResults& surveys, std::function<void()> finished);

    /// One that is queued or running for a texture's, a survey's or a mesh's key, or null.
    [[nodiscard]] LoadPtr find(const AnyKey& key) const;
    LoadPtr addTexture(TextureSpec spec, ResourceCache::Reservation reservation, bool preload = false);
    LoadPtr addSurvey(const Voxels& voxels);
    LoadPtr addMesh(MeshFilePtr mesh, ResourceCache::Reservation reservation);
    /// It goes into free room, or else waits a moment for addMesh(). Evicting for it could hit the volumes of
    /// its own view, which are not leased yet.
    void offer(LoadedMesh mesh, Load::Clock::time_point now);

    /// Forgets, stops and starts loads. One that was last wanted before `wantedSince` is stopped, unless it
    /// is reading a mesh, which cannot be.
    void tend(Load::Clock::time_point wantedSince);
    void stop();

    [[nodiscard]] std::size_t count() const { return loads_.size(); }
    [[nodiscard]] bool needsTending() const { return !loads_.empty() || !offers_.empty(); }

    /// The budget; or for a while after the back end itself ran out, what that was found to hold.
    [[nodiscard]] std::size_t capacity(Load::Clock::time_point now) const;

private:
    struct Offer {
        LoadedMesh mesh;
        Load::Clock::time_point made;
    };

    LoadPtr add(AnyKey key, TextureSpec spec, std::int64_t values);
    void run(Load& load);
    MeshPtr loadMesh(Load& load);
    ResidentTexture readTexture(const Load& load, const ReadProgress& progress);
    TextureLease loadTexture(Load& load, const ReadProgress& progress);

    Backend& backend_;
    ResourceCache& cache_;
    SurveyResults& surveys_;
    std::function<void()> finished_;
    std::atomic<std::size_t> ceiling_ = 0;
    std::atomic<Load::Clock::time_point> ceilingEnds_{};
    /// In the order in which they were asked for.
    std::list<LoadPtr> loads_;
    std::map<AnyKey, Offer> offers_;
    WorkerPool threads_;
};

}  // namespace voxcast
