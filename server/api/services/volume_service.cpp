#include "api/services/volume_service.h"

#include "measure/probe.h"
#include "render/cache/survey_results.h"
#include "render/view/resolve_view.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostMeasurements = 1024;
/// A pass for the statistics that has come this far no longer gives way to a load.
constexpr double kWorthFinishing = 0.5;

}  // namespace

ResolvedViewPtr resolveWith(const View& view, const std::function<VolumePtr(const std::string&)>& open,
                            const std::function<MeshFilePtr(const std::string&)>& openMesh) {
    VolumesById volumes;
    for (const std::string& id : volumeIdsOf(view)) {
        VolumePtr volume = open(id);
        if (!volume) return nullptr;
        volumes.emplace(id, std::move(volume));
    }
    MeshesById meshes;
    for (const MeshRequest& request : view.meshes) {
        MeshFilePtr mesh = openMesh(request.mesh);
        if (!mesh) return nullptr;
        meshes.emplace(request.mesh, std::move(mesh));
    }
    return std::make_shared<const ResolvedView>(resolveView(view, volumes, meshes));
}

void VolumeService::open(const std::string& id, Done<VolumePtr> done) {
    opening_.request(id, [this, id] { return catalog_.open(id); }, std::move(done));
}

ResolvedViewPtr VolumeService::resolveNow(const View& view) {
    const auto recentVolume = [this](const std::string& id) {
        const Catalog::Recent recent = catalog_.findRecent(id);
        if (recent.needsCheck) open(id, [](const auto& /*volume*/) {});
        return recent.volume;
    };
    return resolveWith(view, recentVolume,
                       [this](const std::string& id) { return catalog_.findRecentMesh(id); });
}

struct VolumeService::Resolving {
    View view;
    Done<ResolvedViewPtr> done;
    VolumesById volumes;
    MeshesById meshes;
};

void VolumeService::resolve(View view, Done<ResolvedViewPtr> done) {
    resolveRest(std::make_shared<Resolving>(Resolving{std::move(view), std::move(done)}));
}

void VolumeService::resolveRest(const std::shared_ptr<Resolving>& resolving) {
    const auto goOnWith = [&]<typename Pointer>(Pointer& place) -> Done<Pointer> {
        return [this, resolving, &place](Result<Pointer> opened) {
            if (!opened.ok()) return resolving->done(opened.error());
            place = opened.value();
            resolveRest(resolving);
        };
    };
    for (const std::string& id : volumeIdsOf(resolving->view)) {
        if (VolumePtr& volume = resolving->volumes[id]; !volume) return open(id, goOnWith(volume));
    }
    for (const MeshRequest& request : resolving->view.meshes) {
        if (MeshFilePtr& mesh = resolving->meshes[request.mesh]; !mesh) {
            const auto openMesh = [this, id = request.mesh] {
                return catalog_.openMesh(id,
                                         [this](LoadedMesh read) { renderer_.offerMesh(std::move(read)); });
            };
            return openingMeshes_.request(request.mesh, openMesh, goOnWith(mesh));
        }
    }
    resolving->done(attempt([&] {
        return std::make_shared<const ResolvedView>(
            resolveView(resolving->view, resolving->volumes, resolving->meshes));
    }));
}

void VolumeService::list(Done<Listing> done) {
    const auto walk = [this] {
        return std::make_shared<const std::vector<CatalogEntry>>(catalog_.list(stopping_.get_token()));
    };
    listing_.request("", walk, std::move(done));
}

void VolumeService::describe(const std::string& id, Done<Description> done) {
    open(id, [this, done = std::move(done)](Result<VolumePtr> opened) {
        if (!opened.ok()) return done(opened.error());
        const VolumePtr volume = opened.value();
        if (StatisticsPtr known = findStatistics(*volume)) return done(Description{volume, std::move(known)});
        measuring_.request(
            volume->version, [this, volume] { return measure(volume); },
            [volume, done](Result<StatisticsPtr> measured) {
                done(attempt([&] { return Description{volume, measured.value()}; }));
            });
    });
}

VolumeService::StatisticsPtr VolumeService::findStatistics(const Volume& volume) {
    const std::lock_guard lock(statisticsMutex_);
    const auto found = statistics_.find(volume.version);
    return found == statistics_.end() ? nullptr : found->second;
}

VolumeService::StatisticsPtr VolumeService::measure(const VolumePtr& volume) {
    if (StatisticsPtr known = findStatistics(*volume)) return known;
    auto statistics = std::make_shared<const Statistics>(computeOrShareStatistics(volume));
    const std::lock_guard lock(statisticsMutex_);
    if (statistics_.size() >= kMostMeasurements) statistics_.clear();
    return statistics_[volume->version] = std::move(statistics);
}

// The viewer asks for a volume's statistics and its first frame together, and they arrive in either order.
// The frame's load sees every value, so a pass of our own gives way to it, and the file is read once.
Statistics VolumeService::computeOrShareStatistics(const VolumePtr& volume) {
    const int level = quickStatisticsLevel(volume->header());
    SurveyResults& surveys = renderer_.surveyResults();
    const auto stopIfAsked = [this](double /*fraction*/) {
        if (stopping_.stop_requested()) fail(ErrorKind::Cancelled, "the server is stopping");
    };
    bool covered = surveys.covers(volume, level);
    if (!covered) {
        const auto giveWayToLoads = [&](double fraction) {
            stopIfAsked(fraction);
            covered = covered || (fraction < kWorthFinishing && surveys.covers(volume, level));
            if (covered) fail(ErrorKind::Cancelled, "a load is reading the same values");
        };
        Result<Statistics> own =
            attempt([&] { return computeStatistics(*volume->reader, giveWayToLoads, level); });
        if (!covered) return std::move(own.value());
    }
    return computeStatistics(*volume->reader, stopIfAsked, level,
                             surveys.awaitStatistics(volume, level, stopping_.get_token()));
}

void VolumeService::probe(const std::string& id, glm::dvec3 world, int time,
                          Done<std::vector<std::optional<double>>> done) {
    open(id, [this, world, time, done = std::move(done)](Result<VolumePtr> opened) {
        if (!opened.ok()) return done(opened.error());
        readers_.post([volume = opened.value(), world, time, done] {
            done(attempt([&] { return voxcast::probe(*volume->reader, world, time); }));
        });
    });
}

void VolumeService::stop() {
    stopping_.request_stop();
    openers_.stop();
    listers_.stop();
    readers_.stop();
}

}  // namespace voxcast
