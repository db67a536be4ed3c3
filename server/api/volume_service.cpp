#include "api/volume_service.h"

#include "catalog/probe.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostMeasurements = 1024;

/// Lets a pass through a large file end when the server stops.
class InterruptibleReader final : public VolumeReader {
public:
    InterruptibleReader(const VolumeReader& source, const std::atomic<bool>& stopping)
        : source_(source), stopping_(stopping) {}

    [[nodiscard]] const VolumeHeader& header() const override { return source_.header(); }
    void read(const Region& region, const SlabSink& sink) const override { source_.read(region, sink); }

    void scan(const ValueSink& sink) const override {
        source_.scan([&](int channel, std::span<const std::byte> values) {
            if (stopping_) fail(ErrorKind::Cancelled, "the server is stopping");
            sink(channel, values);
        });
    }

private:
    const VolumeReader& source_;
    const std::atomic<bool>& stopping_;
};

}  // namespace

ResolvedViewPtr resolveWith(const View& view, const std::function<VolumePtr(const std::string&)>& open) {
    VolumesById volumes;
    for (const std::string& id : volumeIdsOf(view)) {
        VolumePtr volume = open(id);
        if (!volume) return nullptr;
        volumes.emplace(id, std::move(volume));
    }
    return std::make_shared<const ResolvedView>(resolveView(view, volumes));
}

ResolvedViewPtr VolumeService::resolveNow(const View& view) const {
    return resolveWith(view, [this](const std::string& id) { return catalog_.findRecent(id); });
}

void VolumeService::resolve(View view, Done<ResolvedViewPtr> done) {
    openers_.post([this, view = std::move(view), done = std::move(done)] {
        done(attempt(
            [&] { return resolveWith(view, [this](const std::string& id) { return catalog_.open(id); }); }));
    });
}

void VolumeService::list(Done<std::vector<CatalogEntry>> done) {
    listers_.post([this, done = std::move(done)] { done(attempt([this] { return catalog_.list(); })); });
}

void VolumeService::describe(std::string id, Done<Description> done) {
    openers_.post([this, id = std::move(id), done = std::move(done)] {
        Result<VolumePtr> opened = attempt([&] { return catalog_.open(id); });
        if (!opened.ok()) return done(opened.error());
        const VolumePtr& volume = opened.value();

        std::unique_lock lock(measurementsMutex_);
        if (measurements_.size() > kMostMeasurements) {
            std::erase_if(measurements_, [](const auto& entry) { return entry.second.waiting.empty(); });
        }
        Measurement& measurement = measurements_[volume->version];
        if (const auto statistics = measurement.statistics) {
            lock.unlock();
            return done(Description{volume, statistics});
        }
        measurement.waiting.push_back(done);
        if (measurement.waiting.size() == 1) readers_.post([this, volume] { measure(volume); });
    });
}

void VolumeService::measure(const VolumePtr& volume) {
    Result<Description> description = attempt([&] {
        const InterruptibleReader reader(*volume->reader, stopping_);
        return Description{volume, std::make_shared<const Statistics>(computeStatistics(reader))};
    });
    std::unique_lock lock(measurementsMutex_);
    Measurement& measurement = measurements_.at(volume->version);
    if (description.ok()) measurement.statistics = description.value().statistics;
    const auto waiting = std::exchange(measurement.waiting, {});
    lock.unlock();
    for (const auto& done : waiting) done(description);
}

void VolumeService::probe(std::string id, glm::dvec3 world, int time,
                          Done<std::vector<std::optional<double>>> done) {
    readers_.post([this, id = std::move(id), world, time, done = std::move(done)] {
        done(attempt([&] { return voxcast::probe(*catalog_.open(id)->reader, world, time); }));
    });
}

void VolumeService::stop() {
    stopping_ = true;
    openers_.stop();
    listers_.stop();
    readers_.stop();
}

}  // namespace voxcast
