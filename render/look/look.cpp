#include "render/look/look.h"

#include <algorithm>
#include <array>

#include "render/volume/geometry.h"

namespace voxcast {
namespace {

constexpr glm::dvec3 kBlack(0);
constexpr glm::dvec3 kWhite(1);
constexpr glm::dvec3 kIvory(0.95, 0.9, 0.8);

template <typename Level>
std::vector<ControlPoint<Level>> atPhysicalValues(Curve<Level> curve, const Interval& window) {
    if (curve.relative) {
        for (ControlPoint<Level>& point : curve.points) point.value = window.at(point.value);
    }
    return std::move(curve.points);
}

/// Few files name their modality, but air near -1000 (or padding below it) gives CT away.
bool inHounsfieldUnits(const VolumeHeader& header, const Interval& values) {
    const bool holdsAir = values.low <= -900 && values.low >= -3100;
    return header.channels == 1 && holdsAir && values.high >= 500 &&
           (header.modality.empty() || header.modality == "CT");
}

/// Returns a look that is clear at the ramp's low end and most opaque at its high end.
Look rampLook(const VolumeHeader& header, int channel, const Interval& ramp) {
    if (header.channels > 1) {
        const glm::dvec3 color = channelColor(header, channel);
        return {.opacity = {{ramp.low, 0}, {ramp.high, 0.3}},
                .color = {{ramp.low, color * 0.85}, {ramp.high, color}}};
    }
    return {.opacity = {{ramp.low, 0}, {ramp.at(0.35), 0.6}, {ramp.high, 0.95}},
            .color = {{ramp.low, {0.76, 0.5, 0.38}},
                      {ramp.at(0.35), {0.93, 0.82, 0.68}},
                      {ramp.high, {1, 0.98, 0.93}}}};
}

/// Returns an opaque look that runs from black to `color` over the values `shown`.
Look imageLook(const Interval& shown, const glm::dvec3& color) {
    return {.opacity = {{shown.low, 1}}, .color = {{shown.low, kBlack}, {shown.high, color}}};
}

/// Returns `look` mirrored so that the window's two ends are swapped.
Look inverted(Look look, const Interval& window) {
    const auto mirror = [&](auto& points) {
        for (auto& point : points) point.value = window.low + window.high - point.value;
        std::ranges::reverse(points);
    };
    mirror(look.opacity);
    mirror(look.color);
    return look;
}

Look flatLook(const ResolvedView& view, std::size_t index, const Interval& window) {
    const ResolvedLayer& layer = view.layers[index];
    const VolumeHeader& header = layer.volume->header();
    Look look = imageLook(window, view.layersByDefault ? channelColor(header, layer.channel) : kWhite);
    if (layer.blend == Blend::Over && index > 0) look.opacity = {{window.low, 0}, {window.at(0.5), 0.6}};
    return header.inverted ? inverted(look, window) : look;
}

Look solidLook(const ResolvedLayer& layer, const Interval& window, const ValueSummary& values) {
    const VolumeHeader& header = layer.volume->header();
    const glm::dvec3 color = channelColor(header, layer.channel);
    if (header.inverted) {
        const double foot =
            layer.look.window ? window.low : window.low + 0.8 * (window.high - values.threshold);
        return inverted(
            isSheet(header) ? imageLook(window, color) : rampLook(header, layer.channel, {foot, window.high}),
            window);
    }
    if (isSheet(header)) {
        return imageLook(layer.look.window || isRgb(header) ? window : Interval{window.low, values.bright},
                         color);
    }
    if (isRgb(header)) {
        Look look = imageLook(window, color);
        look.opacity = {{window.low, 0}, {window.at(0.1), 0.002}, {window.high, 0.6}};
        return look;
    }
    if (layer.look.window) return rampLook(header, layer.channel, window);
    if (values.constant) return {.opacity = {{window.high, 0.015}}, .color = {{window.high, color * 0.8}}};
    if (inHounsfieldUnits(header, window)) return rampLook(header, layer.channel, {150, 900});
    return rampLook(header, layer.channel,
                    {window.low + 0.8 * (values.threshold - window.low), values.bright});
}

/// An 8-bit RGB volume gets the full range, since a separate window for each primary would shift its colours.
Interval defaultWindow(const VolumeHeader& header, const ValueSummary& values) {
    const bool bytes = header.type == ScalarType::UInt8 && header.slope == 1 && header.intercept == 0;
    return isRgb(header) && bytes ? Interval{0, 255} : values.window;
}

}  // namespace

Look completeLook(const ResolvedView& view, std::size_t index, const ValueSummary& values) {
    const ResolvedLayer& layer = view.layers[index];
    const LookRequest& request = layer.look;
    const VolumeHeader& header = layer.volume->header();
    const Mode mode = view.settings.mode;
    const Interval window = request.window.value_or(defaultWindow(header, values));

    Look look = isFlat(mode) ? flatLook(view, index, window) : solidLook(layer, window, values);
    look.window = window;
    const double usualIsovalue = inHounsfieldUnits(header, values.window) ? 300 : values.threshold;
    look.isovalue = request.isovalue.value_or(request.window ? window.at(0.5) : usualIsovalue);
    if (mode == Mode::Isosurface) {
        look.color = {{look.isovalue, header.channels > 1 ? channelColor(header, layer.channel) : kIvory}};
    }
    if (request.opacity) look.opacity = atPhysicalValues(*request.opacity, window);
    if (request.color) look.color = atPhysicalValues(*request.color, window);
    if (request.gradientOpacity) {
        look.gradientOpacity =
            atPhysicalValues(*request.gradientOpacity, {0, window.span() / layer.voxelSide});
    }
    if (request.labels) {
        const bool overImage = isFlat(mode) && !view.layers.front().look.labels;
        look.labels = completeLabels(*request.labels, header, layer.channel, overImage ? 0.5 : 1);
    }
    return look;
}

glm::dvec3 channelColor(const VolumeHeader& header, int channel) {
    if (!header.channelLabels.empty() && header.channelLabels[channel].color) {
        return *header.channelLabels[channel].color;
    }
    if (header.channels == 1) return kWhite;
    static const std::array<glm::dvec3, 4> kPalette = {{{0, 1, 0}, {1, 0, 1}, {0, 0.8, 1}, {1, 0.8, 0}}};
    return kPalette[channel % kPalette.size()];
}

}  // namespace voxcast
