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
std::vector<ControlPoint<Level>> atPhysicalValues(Curve<Level> curve, const Interval& window,
                                                  double water = 0) {
    for (ControlPoint<Level>& point : curve.points) {
        if (curve.relative) point.value = window.at(point.value);
        if (curve.hounsfield) point.value += water;
    }
    return std::move(curve.points);
}

/// Whether the volume is a CT that reaches from air to bone. Other CTs, such as a part of one or an
/// industrial scan, look better with the defaults of any other volume.
bool showsBone(const ValueSummary& values) {
    if (!values.water) return false;
    const double lowest = values.window.low - *values.water;
    return lowest >= -3100 && lowest <= -900 && values.window.high - *values.water >= 500;
}

/// Returns what the file says of a layer's channel, which may be nothing.
const ChannelLabel& fileLookOf(const ResolvedLayer& layer) {
    static const ChannelLabel none;
    const std::vector<ChannelLabel>& labels = layer.volume->header().channelLabels;
    return labels.empty() ? none : labels[layer.channel];
}

/// Returns the window that the file asks for, unless it misses all the values. Such a window is left over
/// from the image that the file was computed from.
std::optional<Interval> fileWindowOf(const ResolvedLayer& layer, const ValueSummary& values) {
    const auto& ends = fileLookOf(layer).window;
    if (!ends || (*ends)[0] > values.window.high || (*ends)[1] < values.window.low) return std::nullopt;
    return Interval{(*ends)[0], (*ends)[1]};
}

bool isInverted(const ResolvedLayer& layer) {
    return layer.volume->header().inverted || fileLookOf(layer).inverted;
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

/// Channels that are shown together need their colours to be told apart. A single one that a view picks is a
/// grey image, unless it is a projection and the file gives its colour.
bool keepsChannelColor(const ResolvedView& view, const ResolvedLayer& layer) {
    const auto isOtherChannel = [&](const ResolvedLayer& other) {
        return other.volume == layer.volume && other.channel != layer.channel;
    };
    return view.layersByDefault || std::ranges::any_of(view.layers, isOtherChannel) ||
           (isProjection(view.settings.mode) && fileLookOf(layer).color);
}

Look flatLook(const ResolvedView& view, std::size_t index, const Interval& window) {
    const ResolvedLayer& layer = view.layers[index];
    const VolumeHeader& header = layer.volume->header();
    Look look =
        imageLook(window, keepsChannelColor(view, layer) ? channelColor(header, layer.channel) : kWhite);
    if (layer.blend == Blend::Over && index > 0) look.opacity = {{window.low, 0}, {window.at(0.5), 0.6}};
    return isInverted(layer) ? inverted(look, window) : look;
}

/// Returns the values over which the opacity rises, where the view gives no window.
Interval defaultRamp(const ResolvedLayer& layer, const Interval& window, const ValueSummary& values) {
    if (showsBone(values)) return {*values.water + 150, *values.water + 900};
    const double foot = values.window.low + 0.8 * (values.threshold - values.window.low);
    if (!fileWindowOf(layer, values)) return {foot, values.bright};
    // A file's window was chosen for slices, and often takes in background that would be fog in 3D.
    return {foot < window.at(0.5) ? std::max(foot, window.low) : window.low, window.high};
}

Look solidLook(const ResolvedLayer& layer, const Interval& window, const ValueSummary& values) {
    const VolumeHeader& header = layer.volume->header();
    const glm::dvec3 color = channelColor(header, layer.channel);
    const bool stated = layer.look.window || fileWindowOf(layer, values);
    if (isInverted(layer)) {
        const double foot = stated ? window.low : window.low + 0.8 * (window.high - values.threshold);
        return inverted(
            isSheet(header) ? imageLook(window, color) : rampLook(header, layer.channel, {foot, window.high}),
            window);
    }
    if (isSheet(header))
        return imageLook(stated || isRgb(header) ? window : Interval{window.low, values.bright}, color);
    if (isRgb(header)) {
        Look look = imageLook(window, color);
        look.opacity = {{window.low, 0}, {window.at(0.1), 0.002}, {window.high, 0.6}};
        return look;
    }
    if (layer.look.window) return rampLook(header, layer.channel, window);
    if (values.constant) return {.opacity = {{window.high, 0.015}}, .color = {{window.high, color * 0.8}}};
    return rampLook(header, layer.channel, defaultRamp(layer, window, values));
}

Interval windowOf(const ResolvedLayer& layer, const ValueSummary& values) {
    if (const auto& window = layer.look.window) {
        const double shift = layer.look.hounsfieldWindow ? values.water.value_or(0) : 0;
        return {window->low + shift, window->high + shift};
    }
    if (const auto stated = fileWindowOf(layer, values)) return *stated;
    // An 8-bit RGB volume gets the full range, since a separate window for each primary would shift its
    // colours.
    const VolumeHeader& header = layer.volume->header();
    const bool bytes = header.type == ScalarType::UInt8 && header.slope == 1 && header.intercept == 0;
    return isRgb(header) && bytes ? Interval{0, 255} : values.window;
}

}  // namespace

Look completeLook(const ResolvedView& view, std::size_t index, const ValueSummary& values) {
    const ResolvedLayer& layer = view.layers[index];
    const LookRequest& request = layer.look;
    const VolumeHeader& header = layer.volume->header();
    const Mode mode = view.settings.mode;
    const Interval window = windowOf(layer, values);
    const double water = values.water.value_or(0);

    Look look = isFlat(mode) ? flatLook(view, index, window) : solidLook(layer, window, values);
    look.window = {window.low, window.high, request.scale.value_or(Scale::Linear)};
    look.water = values.water;
    look.gamma = request.gamma.value_or(1);
    look.threshold = request.threshold.value_or(0);
    const double usualIsovalue = showsBone(values) ? water + 300 : values.threshold;
    look.isovalue = request.isovalue.value_or(request.window ? window.at(0.5) : usualIsovalue);
    if (mode == Mode::Isosurface) {
        look.color = {{look.isovalue, header.channels > 1 ? channelColor(header, layer.channel) : kIvory}};
    }
    if (request.opacity) look.opacity = atPhysicalValues(*request.opacity, window, water);
    if (request.color) look.color = atPhysicalValues(*request.color, window, water);
    if (request.gradientOpacity) {
        look.gradientOpacity =
            atPhysicalValues(*request.gradientOpacity, {0, window.span() / layer.voxelSide});
    }
    if (request.labels) {
        if (mode == Mode::Slice) look.outline = request.outline.value_or(0);
        const bool overImage = isFlat(mode) && !view.layers.front().look.labels && look.outline == 0;
        look.labels = completeLabels(*request.labels, header, layer.channel, overImage ? 0.5 : 1);
    }
    return look;
}

glm::dvec3 channelColor(const VolumeHeader& header, int channel) {
    if (!header.channelLabels.empty() && header.channelLabels[channel].color) {
        return *header.channelLabels[channel].color;
    }
    if (header.channels == 1) return kWhite;
    static const std::array<glm::dvec3, kMaxLayers> kPalette = {{{0, 1, 0},
                                                                 {1, 0, 1},
                                                                 {0, 0.8, 1},
                                                                 {1, 0.8, 0},
                                                                 {1, 0.15, 0.1},
                                                                 {0.25, 0.3, 1},
                                                                 {0.9, 0.9, 0.9},
                                                                 {0.6, 0.2, 0.9}}};
    return kPalette[channel % kPalette.size()];
}

}  // namespace voxcast
