#include "api/services/picking.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "api/json/vectors.h"
#include "api/services/replies.h"

namespace voxcast {
namespace {

using Values = VolumeService::Values;

/// A voxel to probe. One probe gives the values of all its channels.
struct Reading {
    std::string volume;
    int time = 0;
    glm::dvec3 position{};

    bool operator==(const Reading&) const = default;
};

/// A pick whose position is known, and whose values are being read.
struct Pick {
    ResolvedViewPtr view;
    glm::dvec3 world;
    /// The first reading is of the view's own volume, and one for each layer follows.
    std::vector<Reading> readings;
    std::vector<Values> values;
    CancelFlag left;
    Done<Json> done;

    [[nodiscard]] Json describe() const {
        Values layers;
        for (std::size_t i = 0; i < view->layers.size(); ++i)
            layers.push_back(values[i + 1].at(view->layers[i].channel));
        return {{"world", listOf(world)},
                {"values", describeValues(values.front())},
                {"layers", describeValues(layers)}};
    }
};

std::vector<Reading> readingsOf(const ResolvedView& view, const Picked& picked) {
    std::vector<Reading> readings{
        {view.volume->id, std::min(view.settings.time, view.volume->header().timepoints - 1), *picked.world}};
    for (std::size_t i = 0; i < view.layers.size(); ++i) {
        readings.push_back({view.layers[i].volume->id, view.layers[i].time, picked.sources[i]});
    }
    // If a layer shows the view's own volume, that volume is read at the layer's position and time.
    const auto shown =
        std::ranges::find(readings.begin() + 1, readings.end(), view.volume->id, &Reading::volume);
    if (shown != readings.end()) readings.front() = *shown;
    return readings;
}

/// Probes the remaining voxels one after another, each distinct voxel once, and then answers.
void readRest(const std::shared_ptr<Pick>& pick, VolumeService& volumes) {
    while (pick->values.size() < pick->readings.size()) {
        const Reading& next = pick->readings[pick->values.size()];
        const auto same =
            static_cast<std::size_t>(std::ranges::find(pick->readings, next) - pick->readings.begin());
        if (same < pick->values.size()) {
            pick->values.push_back(pick->values[same]);
            continue;
        }
        return volumes.probe(next.volume, next.position, next.time, pick->left,
                             [pick, &volumes](Result<Values> values) {
                                 if (!values.ok()) return pick->done(values.error());
                                 pick->values.push_back(std::move(values.value()));
                                 readRest(pick, volumes);
                             });
    }
    pick->done(attempt([&] { return pick->describe(); }));
}

}  // namespace

void pickValues(const ResolvedViewPtr& view, std::array<int, 2> pixel, std::shared_ptr<Account> account,
                const CancelFlag& left, Renderer& renderer, VolumeService& volumes, Done<Json> done) {
    renderer.pick(
        view, pixel, std::move(account), left,
        [view, left, &volumes, done = std::move(done)](Result<Picked> result) {
            if (!result.ok()) return done(result.error());
            const Picked& picked = result.value();
            if (!picked.world) {
                return done(Json{{"world", nullptr},
                                 {"values", describeValues(Values(view->volume->header().channels))},
                                 {"layers", describeValues(Values(view->layers.size()))}});
            }
            readRest(
                std::make_shared<Pick>(Pick{view, *picked.world, readingsOf(*view, picked), {}, left, done}),
                volumes);
        });
}

}  // namespace voxcast
