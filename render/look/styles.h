#pragma once

#include <vector>

#include "render/look/value_summary.h"
#include "render/look/window.h"

// How each kind of data looks by default. A style's curves run along a ramp, from its foot at 0 to its top
// at 1.
namespace voxcast {

struct Style {
    std::vector<ControlPoint<double>> opacity;
    std::vector<ControlPoint<glm::dvec3>> color;
    /// The colours below zero, if the style goes to both sides of it.
    std::vector<ControlPoint<glm::dvec3>> negativeColor;
};

const Style& styleOf(DataKind kind);

/// Returns a style like glass, for a solid that something else must show through.
const Style& glassStyleOf(DataKind kind);

/// Returns the values over which data of this kind goes from clear to its fullest. The ramp runs downwards
/// where the features are dark. For signed data it is of magnitudes.
Window rampOf(DataKind kind, Scale scale, const ValueSummary& values);

}  // namespace voxcast
