#include "render/job/layer_builder.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <glm/matrix.hpp>

#include "render/cache/stored_gradients.h"
#include "render/job/skipping.h"
#include "render/look/transfer_function.h"

namespace voxcast {
namespace {

static_assert(kMaxGradientPoints == kernels::kMaxGradientPoints);

/// Lighting is full where values change by this share of the look's contrast in one voxel.
constexpr double kFullyLitGradient = 0.01;

Ingredients ingredientsOf(const TableRecipe& recipe) {
    const Look& look = recipe.look;
    Ingredients ingredients;
    ingredients.add(recipe.settings, look.window.low, look.window.high, look.window.scale, look.gamma,
                    look.threshold, look.opacity, look.color, look.labels.has_value());
    if (const auto& labels = look.labels) {
        ingredients.add(labels->threshold, labels->otherOpacity, labels->otherColor);
        for (const auto& [label, shown] : labels->listed) ingredients.add(label, shown);
    }
    return ingredients;
}

/// Padding lies below all data, where most looks are clear anyway. Rays then need not look out for it.
bool showsPadding(const StoredValues& values, Mode mode, const kernels::VisibleValues& visible) {
    if (values.range.low >= values.lowestData) return false;
    if (values.airBeforePadding && (mode == Mode::Isosurface || mode == Mode::Mip)) return false;
    return mode != Mode::Composite || (visible.count > 0 && visible.ranges[0].low < values.lowestData);
}

/// `placement` maps the volume's own world coordinates to the view's.
kernels::Grid gridOf(const ResidentTexture& resident, const glm::dmat4& placement, const ResolvedView& view,
                     bool linear) {
    const glm::dmat4 texelToWorld = placement * resident.texelToWorld;
    const glm::dmat3 worldToTexel = glm::inverse(glm::dmat3(texelToWorld));
    kernels::Grid grid{.texture = resident.texture->ref(linear),
                       .sceneToTexel = worldToTexel * view.stepLength,
                       .texelOffset = worldToTexel * (view.centre - glm::dvec3(texelToWorld[3]))};
    grid.texture.lowestData = resident.values.lowestData;
    grid.cells = kernels::cellGridSize(grid.texture.size);
    grid.lastCell = grid.cells - 1;
    grid.sharePerTexel = 1.0F / glm::vec3(glm::max(grid.lastCell, 1) * kernels::kCellSide);
    return grid;
}

void setIsovalue(kernels::Layer& layer, const ViewSettings& settings, const Look& look,
                 const ValueMapping& mapping) {
    const double sense = (mapping.slope < 0) != (settings.mode == Mode::MinIp) ? -1 : 1;
    const TransferSettings shift{.offset = settings.transferOffset, .scale = settings.transferScale};
    const double isovalue =
        std::clamp(mapping.stored(shift.unshifted(look.isovalue, look.window)), -1e38, 1e38);
    layer.sense = static_cast<float>(sense);
    // The nudge keeps rounding from speckling a plateau exactly at the isovalue.
    layer.isovalue = static_cast<float>(isovalue - sense * std::abs(isovalue) * 2e-7);
}

/// `contrast` is that of the layer's TransferFunction.
void setGradients(kernels::Layer& layer, const ResolvedView& view, const ResolvedLayer& resolved,
                  const Look& look, double contrast, const ValueMapping& mapping) {
    // What glows is shaded only at edges that are far steeper than its own.
    constexpr double kGlowingContrast = 1000;
    if (look.glows()) contrast *= kGlowingContrast;
    // A gradient has length 1 where the stored values change by this much in one step.
    const double unitGradient = view.stepLength / resolved.finestSpacing * kFullyLitGradient * contrast;
    // A central difference spans two texels.
    layer.gradientToScene = glm::transpose(glm::dmat3(layer.sceneToTexel)) / (2 * unitGradient);
    const auto& points = look.gradientOpacity;
    if (view.settings.mode != Mode::Composite || points.empty()) return;
    const double scale = view.stepLength / std::abs(mapping.slope) / unitGradient;
    const auto lengthAt = [&](std::size_t i) { return std::clamp(points[i].value * scale, -1e30, 1e30); };
    layer.flatFactor = static_cast<float>(points.front().level);
    // A curve of one point gets one ramp too, which does not rise.
    for (std::size_t from = 0; from == 0 || from + 1 < points.size(); ++from) {
        const std::size_t to = std::min(from + 1, points.size() - 1);
        layer.gradientRamps[layer.gradientRampCount++] = {
            static_cast<float>(lengthAt(from)),
            static_cast<float>(1 / std::max(lengthAt(to) - lengthAt(from), 1e-30)),
            static_cast<float>(points[to].level - points[from].level)};
    }
}

bool liesLike(const kernels::Grid& one, const kernels::Grid& other) {
    return one.texture.size == other.texture.size && one.sceneToTexel == other.sceneToTexel &&
           one.texelOffset == other.texelOffset;
}

}  // namespace

struct LayerBuilder::Table {
    Ingredients recipe;
    std::unique_ptr<Buffer> buffer;
    kernels::TransferTable table;
    bool logarithmic;
    kernels::VisibleValues visible;
    double contrast;
};

LayerBuilder::LayerBuilder(const Scene& scene, kernels::Job& job, Lane& lane, const Leaser& leaser,
                           SurfaceSets surfaceSets)
    : scene_(scene),
      job_(job),
      lane_(lane),
      leaser_(leaser),
      boundaries_(lane, leaser, job.method != kernels::Method::Slice, scene.view->settings.skipEmptySpace,
                  std::move(surfaceSets)),
      order_(scene.layers.size()),
      sought_(scene.layers.size()) {}

void LayerBuilder::addLayers() {
    std::iota(order_.begin(), order_.end(), 0);
    job_.layerCount = static_cast<int>(order_.size());
    if (!isFlat(scene_.view->settings.mode)) {
        const auto labelMaps = std::ranges::stable_partition(
            order_, [&](std::size_t i) { return !scene_.layers[i].look.labels; });
        job_.valueLayers = static_cast<int>(order_.size() - labelMaps.size());
    }
    for (int i = 0; i < job_.layerCount; ++i) {
        job_.layers[i] = build(order_[i]);
        if (i < job_.valueLayers && !liesLike(job_.layers[i], job_.layers[0])) job_.oneGrid = false;
    }
    matter_.add(boundaries_.matter());
}

bool LayerBuilder::speedUp(bool storesGradients) {
    const bool surfacesStored = boundaries_.storeSurfaces();
    attachBoundaries();
    for (int i = 0; i < job_.layerCount; ++i) {
        kernels::Layer& layer = job_.layers[i];
        if (layer.distances && layer.labels == 0) addLadder(*scene_.layers[order_[i]].texture, layer);
        if (storesGradients && i < job_.valueLayers) addGradients(order_[i], layer);
    }
    return surfacesStored;
}

const LayerBuilder::Table& LayerBuilder::leaseTable(std::size_t index) {
    const ResidentTexture& resident = *scene_.layers[index].texture;
    const TableRecipe recipe = recipeFor(*scene_.view, scene_.view->layers[index], scene_.layers[index].look);
    const auto key = CacheKey<Table>::of(ingredientsOf(recipe), resident.identity);
    return leaser_.need(key, resident.lifetime, [&] {
        const TransferFunction function = tabulate(recipe, resident.values);
        const auto bytes = std::as_bytes(std::span(function.entries));
        auto reservation = leaser_.reserve(bytes.size(), "a transfer table");
        Table made{key.ingredients,      lane_.upload(bytes), function.table,
                   function.logarithmic, function.visible,    function.contrast};
        made.table.entries = static_cast<const kernels::TransferEntry*>(made.buffer->data());
        return std::pair(std::move(reservation), std::move(made));
    });
}

void LayerBuilder::addBoundaries(std::size_t index, kernels::Layer& layer) {
    const ResolvedLayer& resolved = scene_.view->layers[index];
    const SceneLayer& resident = scene_.layers[index];
    const bool blocky = resolved.interpolation == Interpolation::Nearest;
    if (const auto& labels = resident.look.labels; labels && job_.method != kernels::Method::Slice)
        layer.labels = boundaries_.add(*resident.texture, layer, LabelSubset::shownBy(*labels), blocky);
    if (const auto& mask = resolved.mask) {
        layer.mask =
            boundaries_.add(*resident.mask, gridOf(*resident.mask, mask->placement, *scene_.view, false),
                            LabelSubset::keptBy(mask->request), blocky);
    }
}

// The map is keyed by which values are visible, so that changes of colour or density share one map.
void LayerBuilder::addDistances(const ResidentTexture& texture, const kernels::VisibleValues& visible,
                                kernels::Layer& layer) {
    if (layer.texture.bricks) {
        const auto& sought = leaser_.need(bufferKey("sought", std::span(visible.ranges, visible.count)),
                                          sizeof(visible), "a list of values", texture.lifetime, [&] {
                                              return lane_.upload(std::as_bytes(std::span(&visible, 1)));
                                          });
        layer.texture.sought = static_cast<const kernels::VisibleValues*>(sought->data());
        return;
    }
    const auto& map =
        leaser_.need(bufferKey("distances", std::span(visible.ranges, visible.count), texture.identity),
                     kernels::elementCount(layer.cells), "a distance map", texture.lifetime,
                     [&] { return lane_.builder().buildDistanceMaps(*texture.texture, {&visible, 1}); });
    layer.distances = static_cast<const std::uint8_t*>(map->data());
}

void LayerBuilder::addLadder(const ResidentTexture& texture, kernels::Layer& layer) {
    const LadderPlan plan = planLadder(layer, job_.method);
    if (plan.rungs.empty()) return;
    layer.ladder = plan.ladder;
    layer.ladder.maps = static_cast<const std::uint8_t*>(
        leaser_.want(bufferKey("ladder", plan.rungs, texture.identity),
                     kernels::elementCount(layer.cells) * plan.rungs.size(), texture.lifetime,
                     [&] { return lane_.builder().buildDistanceMaps(*texture.texture, plan.rungs); }));
}

void LayerBuilder::addGradients(std::size_t index, kernels::Layer& layer) {
    // Half floats are precise down to about this, so a difference that is fully lit must be no smaller.
    constexpr float kLeastFullyLit = 1e-3F;
    // A time series gets none, since playing it would make new ones for each frame.
    const bool still = scene_.view->layers[index].volume->header().timepoints == 1;
    if (!still || !layer.texture.linear || !(job_.lit || layer.gradientRampCount > 0)) return;
    const ResidentTexture& resident = *scene_.layers[index].texture;
    const glm::mat3 toScene = layer.gradientToScene / gradientScaleOf(resident);
    for (int axis = 0; axis < 3; ++axis) {
        if (!(glm::length(toScene[axis]) * kLeastFullyLit < 1)) return;
    }
    if (const auto gradients = leaseGradients(resident, lane_.builder(), leaser_.cache)) {
        layer.texture.gradients = gradients->object();
        layer.gradientToScene = toScene;
        leaser_.leases.push_back(gradients);
    }
}

kernels::Layer LayerBuilder::build(std::size_t index) {
    const ResolvedView& view = *scene_.view;
    const ResolvedLayer& resolved = view.layers[index];
    const ResidentTexture& resident = *scene_.layers[index].texture;
    const Look& look = scene_.layers[index].look;
    const Table& table = leaseTable(index);

    const Interpolation filter = look.labels ? Interpolation::Nearest : resolved.interpolation;
    kernels::Layer layer{gridOf(resident, resolved.placement, view, filter != Interpolation::Nearest),
                         table.table};
    layer.logarithmic = table.logarithmic;
    layer.covers = resolved.blend == Blend::Over;
    layer.outline = static_cast<float>(look.outline / view.settings.size[1]);
    addBoundaries(index, layer);
    matter_.add(table.recipe, layer.sceneToTexel, layer.texelOffset, filter, layer.labels, layer.mask);
    if (look.labels) {
        // This map leads to the labels and not only to their walls, which is what a patch's bounds need.
        if (view.settings.skipEmptySpace && !isFlat(view.settings.mode))
            addDistances(resident, table.visible, layer);
        return layer;
    }

    layer.cubic = filter == Interpolation::Cubic;
    layer.holed = resident.values.holed || showsPadding(resident.values, view.settings.mode, table.visible);
    setIsovalue(layer, view.settings, look, resident.values.mapping);
    setGradients(layer, view, resolved, look, table.contrast, resident.values.mapping);
    matter_.add(layer.flatFactor, std::span(layer.gradientRamps, layer.gradientRampCount));
    if (job_.method == kernels::Method::Isosurface) matter_.add(layer.isovalue);
    if (const auto matters = valuesThatMatter(layer, job_.method, table.visible)) {
        layer.distinct = {};
        for (int i = 0; i < matters->count; ++i) layer.distinct.include(matters->ranges[i]);
        if (job_.method == kernels::Method::Isosurface) layer.distinct = {layer.isovalue, layer.isovalue};
        if (view.settings.skipEmptySpace) {
            addDistances(resident, *matters, layer);
            sought_[index] = matters;
        }
    }
    return layer;
}

}  // namespace voxcast
