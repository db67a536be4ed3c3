#pragma once

#include <span>
#include <vector>

#include "render/view/area.h"

namespace voxcast {

/// A place that a label could have: just beyond `point`, in a `direction` of length 1.
struct Perch {
    glm::dvec2 point;
    glm::dvec2 direction;
    /// What an arrow from here would take up.
    Area arrow;
};

/// Keeps labels in the picture, and off each other, the overlays and the annotations' lines where it can.
class LabelPlacer {
public:
    struct Placed {
        Area area;
        /// The index of the perch that was chosen.
        std::size_t perch = 0;
    };

    LabelPlacer(const Area& page, std::vector<Area> taken) : page_(page), taken_(std::move(taken)) {}

    void keepClear(const Area& area) { taken_.push_back(area); }

    /// Gives a label the first of `perches` where it has room, or else the one where it covers least.
    Placed place(const glm::dvec2& size, std::span<const Perch> perches);

private:
    Area page_;
    std::vector<Area> taken_;
    std::vector<Area> arrows_;
};

}  // namespace voxcast
