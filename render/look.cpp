#include "render/look.h"

#include <algorithm>
#include <array>

#include "render/geometry.h"

namespace voxcast {
namespace {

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

/// Clear at the ramp's low end, and most solid at its high end.
Look rampLook(const VolumeHeader& header, int channel, const Interval& ramp) {
    if (header.channels > 1) {
        const glm::dvec3 color = channelColor(header, channel);
        return {.opacity = {{ramp.low, 0}, {ramp.high, 0.3}},
                .color = {{ramp.low, color * 0.6}, {ramp.high, color}}};
    }
    return {
        .opacity = {{ramp.low, 0}, {ramp.at(0.35), 0.3}, {ramp.high, 0.8}},
        .color = {
            {ramp.low, {0.72, 0.42, 0.3}}, {ramp.at(0.4), {0.95, 0.8, 0.64}}, {ramp.high, {1, 0.98, 0.93}}}};
}

/// Too thin to absorb much at any opacity below 1, as a single large image is.
bool isSheet(const VolumeHeader& header) {
    const glm::dvec3 extent = extentOf(header.levels.front());
    return std::min({extent.x, extent.y, extent.z}) < defaultOpacityDistance(header);
}

Look defaultLook(const std::optional<Interval>& window, const VolumeHeader& header, int channel,
                 const ValueSummary& values) {
    if (isSheet(header)) {
        const Interval shown = window.value_or(Interval{values.window.low, values.bright});
        return {.opacity = {{shown.low, 1}},
                .color = {{shown.low, glm::dvec3(0)}, {shown.high, channelColor(header, channel)}}};
    }
    if (window) return rampLook(header, channel, *window);
    if (values.constant) {
        return {.opacity = {{values.window.high, 0.015}},
                .color = {{values.window.high, channelColor(header, channel) * 0.8}}};
    }
    if (inHounsfieldUnits(header, values.window)) return rampLook(header, channel, {150, 900});
    const double foot = values.window.low + 0.8 * (values.threshold - values.window.low);
    return rampLook(header, channel, {foot, values.bright});
}

}  // namespace

Look completeLook(const LookRequest& request, const VolumeHeader& header, int channel,
                  const ValueSummary& values) {
    Look look = defaultLook(request.window, header, channel, values);
    look.window = request.window.value_or(values.window);
    if (request.opacity) look.opacity = atPhysicalValues(*request.opacity, look.window);
    if (request.color) look.color = atPhysicalValues(*request.color, look.window);
    return look;
}

glm::dvec3 channelColor(const VolumeHeader& header, int channel) {
    if (!header.channelLabels.empty() && header.channelLabels[channel].color) {
        return *header.channelLabels[channel].color;
    }
    if (header.channels == 1) return {1, 1, 1};
    static const std::array<glm::dvec3, 4> kPalette = {{{0, 1, 0}, {1, 0, 1}, {0, 0.8, 1}, {1, 0.8, 0}}};
    return kPalette[channel % kPalette.size()];
}

}  // namespace voxcast
