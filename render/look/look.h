#pragma once

#include <algorithm>

#include "render/look/label_look.h"
#include "render/look/value_summary.h"
#include "render/view/resolved_view.h"

namespace voxcast {

/// How one layer's values are drawn. The points are at physical values.
struct Look {
    Interval window;
    std::vector<ControlPoint<double>> opacity;
    std::vector<ControlPoint<glm::dvec3>> color;
    /// At gradients in physical values a world unit. Empty if they do not matter.
    std::vector<ControlPoint<double>> gradientOpacity;
    double isovalue = 0;
    /// Stands in for the curves.
    std::optional<LabelLook> labels;
};

/// A curve at `value`: linear between its points, and constant beyond its ends.
template <typename Level>
Level levelAt(const std::vector<ControlPoint<Level>>& points, double value) {
    const auto after = std::ranges::upper_bound(points, value, {}, &ControlPoint<Level>::value);
    if (after == points.begin()) return points.front().level;
    if (after == points.end()) return points.back().level;
    const auto before = after - 1;
    const double fraction = (value - before->value) / (after->value - before->value);
    return before->level + (after->level - before->level) * fraction;
}

/// Chooses whatever the view leaves open of a layer, from the mode, the kind of scan and its histogram.
Look completeLook(const ResolvedView& view, std::size_t index, const ValueSummary& values);

/// The file's colour for a channel, or else one that stands out from its neighbours.
glm::dvec3 channelColor(const VolumeHeader& header, int channel);

}  // namespace voxcast
