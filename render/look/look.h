#pragma once

#include <vector>

#include "render/look/label_look.h"
#include "render/look/window.h"

namespace voxcast {

/// How one layer's values are drawn. The points are at physical values.
struct Look {
    /// This is empty unless the view names a kind, or the opacity comes from one.
    std::optional<DataKind> kind;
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

    /// Whether its matter has no shading, and so seems to shine by itself.
    [[nodiscard]] bool glows() const { return kind == DataKind::Pet || kind == DataKind::Dose; }

    /// These two read the curves at a physical value. They leave the threshold aside.
    [[nodiscard]] double opacityAt(double value) const;
    [[nodiscard]] glm::dvec3 colorAt(double value) const;
};

}  // namespace voxcast
