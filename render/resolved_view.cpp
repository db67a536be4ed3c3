#include "render/resolved_view.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/geometric.hpp>

#include "render/error.h"
#include "render/geometry.h"

namespace voxcast {
namespace {

constexpr int kDefaultLayers = 4;
/// In steps. Further out, a float no longer tells one sample from the next.
constexpr double kFarthestCamera = 4e6;

std::vector<LayerRequest> requestedLayers(const View& view, const VolumeHeader& header) {
    std::vector<LayerRequest> layers;
    if (view.layers) {
        layers = *view.layers;
    } else {
        for (int channel = 0; channel < std::min(header.channels, kDefaultLayers); ++channel) {
            layers.push_back({.channel = channel});
        }
    }
    for (std::size_t i = 0; i < std::min(layers.size(), view.layerDefaults.size()); ++i) {
        layers[i] = withDefaults(std::move(layers[i]), view.layerDefaults[i]);
    }
    return layers;
}

void requireIndex(int index, std::size_t count, const std::string& field, const Volume& volume) {
    if (static_cast<std::size_t>(index) < count) return;
    fail(ErrorKind::BadView, "{}: {} is out of range, since '{}' has only {}", field, index, volume.id,
         count == 1 ? "0" : fmt::format("0 to {}", count - 1));
}

ResolvedLayer resolveLayer(LayerRequest request, std::size_t index, const ResolvedView& view,
                           const VolumesById& volumes) {
    ResolvedLayer layer{.volume = request.volume ? volumes.at(*request.volume) : view.volume,
                        .channel = request.channel.value_or(0),
                        .matrix = request.matrix.value_or(glm::dmat4(1)),
                        .interpolation = request.interpolation.value_or(Interpolation::Linear),
                        .look = std::move(request.look)};
    const VolumeHeader& header = layer.volume->header();
    // A still volume laid over a series stays for all of it.
    const bool stillOverlay = layer.volume != view.volume && header.timepoints == 1;
    layer.time = request.time.value_or(stillOverlay ? 0 : view.settings.time);

    requireIndex(layer.channel, header.channels, fmt::format("layers[{}].channel", index), *layer.volume);
    requireIndex(layer.time, header.timepoints, request.time ? fmt::format("layers[{}].time", index) : "time",
                 *layer.volume);
    requireIndex(view.level, header.levels.size(), "level", *layer.volume);

    glm::dmat4 units(unitRatio(header.unit, view.volume->header().unit));
    units[3][3] = 1;
    layer.placement = layer.matrix * units;
    return layer;
}

std::vector<Level> placedGrids(const ResolvedView& view) {
    std::vector<Level> grids;
    for (const ResolvedLayer& layer : view.layers) {
        const Level& grid = layer.volume->header().levels[view.level];
        grids.push_back({grid.size, layer.placement * grid.indexToWorld});
    }
    if (grids.empty()) grids.push_back(view.volume->header().levels.front());
    return grids;
}

void resolveStep(std::optional<double> requested, const std::vector<Level>& grids, ResolvedView& view) {
    double finest = std::numeric_limits<double>::infinity();
    for (const Level& grid : grids) {
        const glm::dvec3 spacing = spacingOf(grid);
        finest = std::min({finest, spacing.x, spacing.y, spacing.z});
    }
    const double smallestStep = view.diameter / finest / kMaxSamplesPerRay;
    if (!std::isfinite(smallestStep)) fail(ErrorKind::BadView, "layers: a layer's voxels have no extent");
    view.step = requested.value_or(std::max(1.0, std::ceil(smallestStep)));
    if (view.step < smallestStep) {
        fail(ErrorKind::Limit, "step: {} passes the limit of {} samples a ray; use at least {:.3g}",
             view.step, kMaxSamplesPerRay, smallestStep * 1.01);
    }
    view.stepLength = view.step * finest;
}

}  // namespace

double ResolvedView::stepsPerPixel() const {
    return std::max(1.0, std::ceil(diameter / stepLength) * static_cast<double>(layers.size())) *
           settings.samples;
}

ResolvedView resolveView(const View& view, const VolumesById& volumes) {
    ResolvedView resolved{
        .volume = volumes.at(view.volume), .settings = view.settings, .level = view.level.value_or(0)};
    const VolumeHeader& header = resolved.volume->header();
    for (LayerRequest& layer : requestedLayers(view, header)) {
        resolved.layers.push_back(resolveLayer(std::move(layer), resolved.layers.size(), resolved, volumes));
    }

    const std::vector<Level> grids = placedGrids(resolved);
    std::vector<glm::dvec3> corners;
    for (const Level& grid : grids) std::ranges::copy(cornersOf(grid), std::back_inserter(corners));
    resolved.centre = centreOf(corners);
    for (const glm::dvec3& corner : corners) {
        resolved.diameter = std::max(resolved.diameter, 2 * glm::distance(corner, resolved.centre));
    }
    resolveStep(view.step, grids, resolved);
    resolved.opacityDistance = view.opacityDistance.value_or(defaultOpacityDistance(header));

    const double aspect = static_cast<double>(view.settings.size[0]) / view.settings.size[1];
    resolved.camera = resolveCamera(view.camera, header, corners, aspect);
    const double reach = kFarthestCamera * resolved.stepLength;
    if (!(glm::distance(resolved.camera.position, resolved.centre) <= reach)) {
        fail(ErrorKind::BadView, "camera.position: must be within {:.3g} of the volume's centre", reach);
    }
    if (resolved.camera.height > reach)
        fail(ErrorKind::BadView, "camera.height: must be at most {:.3g}", reach);
    return resolved;
}

}  // namespace voxcast
