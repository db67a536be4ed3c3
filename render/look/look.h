#pragma once

#include <algorithm>

#include "render/look/label_look.h"
#include "render/look/value_summary.h"
#include "render/look/window.h"
#include "render/view/resolved_view.h"

namespace voxcast {

/// How one layer's values are drawn. The points are at physical values.
struct Look {
    Window window;
    /// A value's fraction of the window is raised to this power before its colour is looked up.
    double gamma = 1;
    /// Values of a smaller magnitude are clear.
    double threshold = 0;
    std::vector<ControlPoint<double>> opacity;
    std::vector<ControlPoint<glm::dvec3>> color;
    /// A factor on the opacity, by the gradient's length in physical values per world unit. It is empty if
    /// the opacity does not depend on the gradient.
    std::vector<ControlPoint<double>> gradientOpacity;
    double isovalue = 0;
    /// The value of water, if the volume is a CT.
    std::optional<double> water;
    /// If this is set, the layer is a label map, and the curves are not used.
    std::optional<LabelLook> labels;
    /// The width in pixels of the labels' outlines, or 0 where they are filled.
    double outline = 0;
};

/// Evaluates a curve at `value`. It is linear between its points, and constant beyond its ends.
template <typename Level>
Level heightAt(const std::vector<ControlPoint<Level>>& points, double value) {
    const auto after = std::ranges::upper_bound(points, value, {}, &ControlPoint<Level>::value);
    if (after == points.begin()) return points.front().level;
    if (after == points.end()) return points.back().level;
    const auto before = after - 1;
    const double fraction = (value - before->value) / (after->value - before->value);
    return before->level + (after->level - before->level) * fraction;
}

/// Fills in what the view leaves open of layer `index`'s look, from the mode, the kind of scan and the
/// summary of its values.
Look completeLook(const ResolvedView& view, std::size_t index, const ValueSummary& values);

/// Returns the file's colour for a channel, or else a colour that differs from the neighbouring channels'.
glm::dvec3 channelColor(const VolumeHeader& header, int channel);

}  // namespace voxcast
