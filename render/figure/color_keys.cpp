#include "render/figure/color_keys.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "render/figure/ticks.h"
#include "render/figure/wording.h"
#include "render/look/transfer_function.h"

namespace voxcast {
namespace {

/// The sizes of a key's text, in units of the layout's `em`.
constexpr double kTitleSize = 0.85;
constexpr double kTickSize = 0.75;

std::string joined(const std::string& first, std::string_view between, const std::string& second) {
    return first.empty() || second.empty() ? first + second : fmt::format("{}{}{}", first, between, second);
}

/// The folders are left out, since they differ between a server and the command line.
std::string volumeName(const Volume& volume) {
    const std::string& modality = volume.header().modality;
    if (!modality.empty()) return modality == "PT" ? "PET" : modality;
    std::string name = volume.id.substr(volume.id.find_last_of('/') + 1);
    constexpr std::size_t kLongestExtension = 5;
    for (int i = 0; i < 2; ++i) {
        const std::size_t dot = name.find_last_of('.');
        if (dot != std::string::npos && dot > 0 && name.size() - dot <= kLongestExtension) name.erase(dot);
    }
    return name;
}

/// Says only as much as tells a layer from the others, or what its file calls it.
std::string layerName(const ResolvedView& view, const ResolvedLayer& layer) {
    const VolumeHeader& header = layer.volume->header();
    std::string channel = header.channelLabels.empty() ? "" : header.channelLabels[layer.channel].name;
    if (channel.empty() && header.channels > 1) channel = fmt::format("Channel {}", layer.channel);
    const bool amongOthers = std::ranges::any_of(view.layers, [&](const ResolvedLayer& other) {
        return other.volume != layer.volume && !other.look.labels;
    });
    return joined(amongOthers ? volumeName(*layer.volume) : "", ": ", channel);
}

std::string valueUnitOf(const ResolvedLayer& layer, const Look& look) {
    if (look.water) return *look.water == 0 ? "HU" : fmt::format("HU + {}", *look.water);
    return layer.volume->header().valueUnit;
}

/// Returns the colour that a shade has in the picture, unlit and with only the background behind it.
glm::dvec3 asDrawn(const Shade& shade, const ResolvedView& view, const glm::dvec3& background) {
    // In 3D a colour builds up along the ray, so a key shows matter a quarter as thick as the scene.
    const double thickness = isFlat(view.settings.mode) ? 1 : view.diameter / 4 / view.opacityDistance;
    const double opacity = 1 - std::pow(1 - shade.opacity, thickness);
    return glm::clamp(glm::mix(background, shade.color * view.settings.brightness, opacity), 0.0, 1.0);
}

/// Returns the values that a bar spans. They are the window, unless nothing changes over most of it. The bar
/// then leaves out those ends, since a CT's bone would be a sliver of all its values.
Window barRange(const TableRecipe& recipe) {
    constexpr int kSteps = 1024;
    const Window& window = recipe.look.window;
    const auto shadeAt = [&](int step) { return shadeOf(recipe, window.at(1.0 * step / kSteps)); };
    const auto changesAfter = [&](int step) {
        const Shade here = shadeAt(step);
        const Shade next = shadeAt(step + 1);
        return here.opacity != next.opacity || (here.opacity > 0 && here.color != next.color);
    };
    int first = 0;
    int last = kSteps;
    while (first < last && !changesAfter(first)) ++first;
    while (last > first && !changesAfter(last - 1)) --last;
    // A lone jump says most when the whole window is around it.
    if (last - first <= 2 || last - first > kSteps / 3) return window;
    const int margin = (last - first) / 16;
    return {window.at(1.0 * std::max(first - margin, 0) / kSteps),
            window.at(1.0 * std::min(last + margin, kSteps) / kSteps), window.scale};
}

/// Puts a thin line around an area whose sides lie between pixels, so that its clear parts keep their shape.
void addFrame(const Area& area, double width, Sheet& sheet) {
    const double y = area.centre().y;
    sheet.add(BoxMark{area.grown(width), glm::mix(sheet.backgroundAt(y), sheet.inkAt(y), 0.7)});
}

Area onPixels(const glm::dvec2& corner, const glm::dvec2& size) {
    return {glm::round(corner), glm::round(corner) + glm::dvec2(wholePixels(size.x), wholePixels(size.y))};
}

void addColorBar(const ResolvedView& view, const ResolvedLayer& layer, const Look& look, const Area& cell,
                 double em, Sheet& sheet) {
    const TableRecipe recipe = recipeFor(view, layer, look);
    const Window range = barRange(recipe);
    const Area bar = onPixels(cell.low + glm::dvec2(1, 1.45) * em, {cell.size().x - 2 * em, 0.8 * em});
    const double line = wholePixels(0.05 * em);

    RampMark ramp{bar, std::vector<glm::dvec3>(static_cast<std::size_t>(bar.size().x))};
    for (std::size_t i = 0; i < ramp.colors.size(); ++i) {
        const double value = range.at((static_cast<double>(i) + 0.5) / bar.size().x);
        ramp.colors[i] = asDrawn(shadeOf(recipe, value), view, sheet.backgroundAt(bar.centre().y));
    }
    addFrame(bar, line, sheet);
    sheet.add(std::move(ramp));

    const auto [ticks, exponent] = ticksFor(range, look.threshold, bar.size().x / (kTickSize * em));
    for (const Tick& tick : ticks) {
        const double share = range.fractionOf(tick.value);
        const double x = bar.low.x + share * bar.size().x;
        // A tick at either end of the bar lines up with the frame.
        const double left = x - line * (1 - share);
        const Area stroke =
            onPixels({left, bar.high.y + line}, {line, (tick.label.empty() ? 0.12 : 0.22) * em});
        sheet.add(BoxMark{stroke, sheet.inkAt(stroke.low.y)});
        if (tick.label.empty()) continue;
        const Caption label = Caption::fitted(tick.label, kTickSize * em, 0.45 * cell.size().x);
        const double reach = label.width / 2 + 0.15 * em;
        sheet.addCaption(label,
                         {std::clamp(x, cell.low.x + reach, cell.high.x - reach), cell.low.y + 3.05 * em},
                         Sheet::kMiddle);
    }

    // The unit is placed first, so that a long name never cuts it off.
    const std::string factor = exponent == 0 ? "" : "×" + wording::powerOfTen(exponent);
    const Caption unit =
        Caption::fitted(joined(factor, " ", valueUnitOf(layer, look)), kTitleSize * em, 0.6 * bar.size().x);
    const double titleY = cell.low.y + 0.8 * em;
    sheet.addCaption(unit, {bar.high.x - unit.width, titleY}, Sheet::kLeft);
    sheet.addCaption(
        Caption::fitted(layerName(view, layer), kTitleSize * em, bar.size().x - unit.width - 0.5 * em),
        {bar.low.x, titleY}, Sheet::kLeft);
}

struct LegendEntry {
    glm::dvec3 color;
    std::string name;
};

LegendEntry entryFor(const ResolvedView& view, const Swatch& swatch, const Look& look) {
    if (swatch.label) {
        // The colour is opaque, since what shows through a label differs from place to place.
        return {look.labels->of(*swatch.label).color,
                swatch.name.empty() ? fmt::format("Label {}", *swatch.label) : swatch.name};
    }
    const ResolvedLayer& layer = view.layers[swatch.layer];
    const TransferSettings shift{.offset = view.settings.transferOffset,
                                 .scale = view.settings.transferScale};
    const std::string value = wording::number(shift.unshifted(look.isovalue, look.window));
    return {shadeOf(recipeFor(view, layer, look), look.isovalue).color,
            joined(layerName(view, layer), ": ", joined(value, " ", valueUnitOf(layer, look)))};
}

}  // namespace

void addColorKeys(const ResolvedView& view, std::span<const Look> looks, const KeyLayout& layout,
                  Sheet& sheet) {
    const double em = layout.em;
    const double roomForName = (KeyLayout::kCell.x - 3) * em;
    // A short legend that stands alone moves up to the picture's edge.
    double indent = layout.bars.empty() && layout.isOneColumn() ? roomForName : 0;
    std::vector<std::pair<glm::dvec3, Caption>> legend;
    for (const Swatch& swatch : layout.swatches) {
        const auto [color, name] = entryFor(view, swatch, looks[swatch.layer]);
        legend.emplace_back(glm::min(color * view.settings.brightness, 1.0),
                            Caption::fitted(name, kTitleSize * em, roomForName));
        indent = std::min(indent, roomForName - legend.back().second.width);
    }

    sheet.addPlate({layout.area.low + glm::dvec2(indent, 0), layout.area.high}, 0.35 * em);
    for (std::size_t i = 0; i < layout.bars.size(); ++i)
        addColorBar(view, view.layers[layout.bars[i]], looks[layout.bars[i]], layout.cell(i), em, sheet);
    for (std::size_t i = 0; i < legend.size(); ++i) {
        const auto& [color, caption] = legend[i];
        const Area row = layout.swatchRow(i);
        const Area patch =
            onPixels({row.low.x + indent + em, row.centre().y - 0.375 * em}, glm::dvec2(0.75 * em));
        addFrame(patch, wholePixels(0.05 * em), sheet);
        sheet.add(BoxMark{patch, color});
        sheet.addCaption(caption, {patch.high.x + 0.5 * em, patch.centre().y}, Sheet::kLeft);
    }
}

}  // namespace voxcast
