#include "render/frame/layer_builder.h"

#include <algorithm>
#include <cmath>

#include <glm/matrix.hpp>

#include "render/cache/resident_texture.h"
#include "render/look/transfer_function.h"

namespace voxcast {
namespace {

static_assert(kMaxGradientPoints == kernels::kMaxGradientPoints);

/// Lighting is full where values change by this share of the look's contrast in one voxel.
constexpr double kFullyLitGradient = 0.01;

using DistanceMap = DerivedBuffer<std::uint8_t, struct CellDistances>;
using MaskTable = DerivedBuffer<std::uint8_t, struct KeptLabels>;

/// What is tabulated for a layer in its view's mode.
struct TableRecipe {
    Look look;
    TransferSettings settings;
};

TableRecipe recipeFor(const ResolvedView& view, const ResolvedLayer& layer, const Look& look) {
    const ViewSettings& settings = view.settings;
    TableRecipe recipe{look,
                       {settings.density, settings.transferOffset, settings.transferScale,
                        isFlat(settings.mode) ? 1 : view.stepLength / view.opacityDistance}};
    if (isFlat(settings.mode) && layer.blend == Blend::Add) {
        recipe.look.opacity = {{0, 1}};
        recipe.settings.density = 1;
    }
    if (settings.mode == Mode::Isosurface) {
        // An isosurface's table only gives its colour, and says which labels show.
        recipe.look.opacity = {{0, 1}};
        recipe.look.color = {{0, heightAt(look.color, look.isovalue)}};
        recipe.settings = {};
    }
    return recipe;
}

Ingredients ingredientsOf(const TableRecipe& recipe) {
    const Look& look = recipe.look;
    Ingredients ingredients;
    ingredients.add(recipe.settings, look.window, look.opacity, look.color, look.labels.has_value());
    if (const auto& labels = look.labels) {
        ingredients.add(labels->otherOpacity, labels->otherColor);
        for (const auto& [label, shown] : labels->listed) ingredients.add(label, shown);
    }
    return ingredients;
}

kernels::VisibleValues only(float low, float high) {
    return {.ranges = {{low, high}}, .count = 1};
}

/// Padding lies below all data, where most looks are clear anyway. Rays then need not look out for it.
bool showsPadding(const StoredValues& values, kernels::Method method, const kernels::VisibleValues& visible) {
    if (values.range.low >= values.lowestData) return false;
    return method != kernels::Method::Composite ||
           (visible.count > 0 && visible.ranges[0].low < values.lowestData);
}

/// The stored values whose cells a ray must visit, or nothing if that is all of them.
std::optional<kernels::VisibleValues> valuesThatMatter(const kernels::Layer& layer, kernels::Method method,
                                                       const kernels::VisibleValues& visible) {
    using enum kernels::Method;
    using kernels::kInfinity;
    if (method == Slice) return std::nullopt;
    if (layer.labels || method == Composite) return visible;
    if (method == Average) return std::nullopt;
    if (method == Isosurface) {
        // A mask can cut a surface anywhere inside.
        const float margin = std::abs(layer.isovalue) * 1e-6F;
        return only(layer.mask.keeps && layer.sense < 0 ? -kInfinity : layer.isovalue - margin,
                    layer.mask.keeps && layer.sense > 0 ? kInfinity : layer.isovalue + margin);
    }
    const kernels::TransferTable& table = layer.transfer;
    if (table.entriesPerValue == 0) return std::nullopt;
    return layer.sense > 0
               ? only(table.origin + 0.25F / table.entriesPerValue, kInfinity)
               : only(-kInfinity, table.origin + (table.lastEntry - 1.25F) / table.entriesPerValue);
}

}  // namespace

struct LayerBuilder::Table {
    std::unique_ptr<Buffer> buffer;
    kernels::TransferTable table;
    kernels::VisibleValues visible;
    double contrast;
};

const LayerBuilder::Table& LayerBuilder::leaseTable(std::size_t index) {
    const ResidentTexture& resident = *scene_.layers[index].texture;
    const TableRecipe recipe = recipeFor(*scene_.view, scene_.view->layers[index], scene_.layers[index].look);
    auto key = CacheKey<Table>::of(ingredientsOf(recipe), resident.identity);
    matter_.add(key.ingredients);
    auto lease = leaser_.cache.find(key);
    if (!lease) {
        const TransferFunction function = tabulate(recipe.look, recipe.settings, resident.values);
        const auto entries = std::as_bytes(std::span(function.entries));
        const auto extinctions = std::as_bytes(std::span(function.extinctions));
        std::vector<std::byte> bytes(entries.size() + extinctions.size());
        std::ranges::copy(extinctions, std::ranges::copy(entries, bytes.begin()).out);
        auto reservation = leaser_.reserve(bytes.size(), "a transfer table");
        Table made{lane_.upload(bytes), function.table, function.visible, function.contrast};
        made.table.entries = static_cast<const kernels::TransferEntry*>(made.buffer->data());
        made.table.extinctions = reinterpret_cast<const float*>(made.table.entries + function.entries.size());
        lease = leaser_.cache.insert(std::move(key), ResourceCache::Kind::Derived, std::move(made),
                                     std::move(reservation), resident.lifetime);
    }
    leaser_.leases.push_back(lease);
    return *lease;
}

// The map is keyed by which values are visible, so that changes of colour or density share one map.
const std::uint8_t* LayerBuilder::leaseDistances(const ResidentTexture& texture,
                                                 const kernels::VisibleValues& visible) {
    auto key = CacheKey<DistanceMap>::of(std::span(visible.ranges, visible.count), texture.identity);
    const glm::ivec3 cells = kernels::cellGridSize(texture.texture->ref(false).size);
    return leaser_.buffer(std::move(key), kernels::elementCount(cells), "a distance map", texture.lifetime,
                          [&] { return lane_.buildDistanceMap(*texture.texture, visible); });
}

kernels::Mask LayerBuilder::buildMask(std::size_t index, const glm::dmat4& layerToWorld) {
    const ResolvedMask& mask = *scene_.view->layers[index].mask;
    const ResidentTexture& resident = *scene_.layers[index].mask;
    const StoredValues& values = resident.values;
    const auto count = static_cast<std::size_t>(values.range.high - values.range.low) + 1;
    const auto key = CacheKey<MaskTable>::of(mask.request.invert, mask.request.labels, resident.identity);
    const std::uint8_t* keeps = leaser_.buffer(key, count, "a mask's table", resident.lifetime, [&] {
        std::vector<std::uint8_t> kept(count);
        for (std::size_t i = 0; i < count; ++i) kept[i] = mask.request.keeps(values.labelAt(i)) ? 1 : 0;
        return lane_.upload(std::as_bytes(std::span(kept)));
    });

    const glm::dmat4 fromLayer = glm::inverse(mask.placement * resident.texelToWorld) * layerToWorld;
    matter_.add(key.ingredients, fromLayer);
    return {.texture = resident.texture->ref(false),
            .keeps = keeps,
            .lowest = values.range.low,
            .lastIndex = static_cast<float>(count - 1),
            .keepsOutside = mask.request.keeps(0),
            .fromLayer = glm::dmat3(fromLayer),
            .offset = glm::dvec3(fromLayer[3])};
}

kernels::Layer LayerBuilder::build(std::size_t index) {
    const ResolvedView& view = *scene_.view;
    const ResolvedLayer& resolved = view.layers[index];
    const ResidentTexture& resident = *scene_.layers[index].texture;
    const Look& look = scene_.layers[index].look;
    const ValueMapping& mapping = resident.values.mapping;
    const Table& table = leaseTable(index);

    const glm::dmat4 texelToWorld = resolved.placement * resident.texelToWorld;
    const glm::dmat3 worldToTexel = glm::inverse(glm::dmat3(texelToWorld));
    const glm::dmat3 sceneToTexel = worldToTexel * view.stepLength;
    // A gradient has length 1 where the stored values change by this much in one step.
    const double unitGradient = view.stepLength / resolved.finestSpacing * kFullyLitGradient * table.contrast;
    const double sense = (mapping.slope < 0) != (view.settings.mode == Mode::MinIp) ? -1 : 1;
    const TransferSettings shift{.offset = view.settings.transferOffset,
                                 .scale = view.settings.transferScale};
    const double isovalue =
        std::clamp(mapping.stored(shift.unshifted(look.isovalue, look.window)), -1e38, 1e38);
    kernels::Layer layer{
        .texture = resident.texture->ref(resolved.interpolation != Interpolation::Nearest),
        .transfer = table.table,
        .sceneToTexel = sceneToTexel,
        .texelOffset = worldToTexel * (view.centre - glm::dvec3(texelToWorld[3])),
        // A central difference spans two texels.
        .gradientToScene = glm::transpose(sceneToTexel) / (2 * unitGradient),
        .cubic = resolved.interpolation == Interpolation::Cubic,
        .labels = look.labels.has_value(),
        .holed = resident.values.holed || showsPadding(resident.values, method_, table.visible),
        .covers = resolved.blend == Blend::Over,
        .sense = static_cast<float>(sense),
        // The nudge keeps rounding from speckling a plateau exactly at the isovalue.
        .isovalue = static_cast<float>(isovalue - sense * std::abs(isovalue) * 2e-7)};
    layer.texture.lowestData = resident.values.lowestData;
    layer.cells = kernels::cellGridSize(layer.texture.size);
    layer.lastCell = layer.cells - 1;
    if (!look.labels && view.settings.mode == Mode::Composite) {
        const double scale = view.stepLength / std::abs(mapping.slope) / unitGradient;
        for (const auto& [gradient, factor] : look.gradientOpacity) {
            layer.gradientOpacity[layer.gradientPoints++] =
                glm::dvec2(std::clamp(gradient * scale, -1e30, 1e30), factor);
        }
    }
    if (resolved.mask) layer.mask = buildMask(index, texelToWorld);
    if (const auto matters = valuesThatMatter(layer, method_, table.visible);
        matters && view.settings.skipEmptySpace) {
        layer.distances = leaseDistances(resident, *matters);
    }

    matter_.add(texelToWorld, resolved.interpolation, view.stepLength,
                std::span(layer.gradientOpacity, layer.gradientPoints));
    if (method_ == kernels::Method::Isosurface) matter_.add(layer.isovalue);
    return layer;
}

}  // namespace voxcast
