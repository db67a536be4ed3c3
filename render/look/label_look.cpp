#include "render/look/label_look.h"

#include <algorithm>
#include <cmath>

namespace voxcast {
namespace {

/// Returns a label's default colour. Successive ids are a golden angle apart in hue and cycle through three
/// shades, so that close ids look different.
glm::dvec3 colorOfLabel(std::int64_t label) {
    const auto id = static_cast<std::uint64_t>(label);
    const double hue = static_cast<double>(id * 0x9e3779b97f4a7c15U >> 11U) * 0x1p-53;
    constexpr double kSaturations[] = {0.45, 0.62, 0.55};
    constexpr double kValues[] = {0.98, 0.92, 0.8};
    glm::dvec3 color;
    for (int primary = 0; primary < 3; ++primary) {
        const double distance = std::abs(std::remainder(hue - primary / 3.0, 1.0));
        color[primary] =
            kValues[id % 3] * (1 - kSaturations[id % 3] * std::clamp(6 * distance - 1, 0.0, 1.0));
    }
    return color;
}

}  // namespace

LabelColor LabelLook::of(std::int64_t label) const {
    if (label == 0 || std::abs(static_cast<double>(label)) < threshold) return {};
    const auto found = listed.find(label);
    if (found != listed.end()) return found->second;
    return {otherColor ? *otherColor : colorOfLabel(label), otherOpacity};
}

LabelLook completeLabels(const LabelsRequest& request, const VolumeHeader& header, int channel,
                         double usualOpacity) {
    LabelLook look{.otherColor = request.others.color,
                   .otherOpacity = request.others.opacity.value_or(usualOpacity)};
    for (const Segment& segment : header.segments) {
        if (segment.channel == channel && segment.color && !look.otherColor && segment.label != 0) {
            look.listed[segment.label] = {*segment.color, look.otherOpacity};
        }
    }
    for (const auto& [label, style] : request.listed) {
        const LabelColor usual = look.of(label);
        look.listed[label] = {style.color.value_or(usual.color), style.opacity.value_or(usual.opacity)};
    }
    return look;
}

}  // namespace voxcast
