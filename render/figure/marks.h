#pragma once

#include <string>
#include <variant>
#include <vector>

#include <glm/vec3.hpp>

#include "render/view/area.h"

// The few kinds of thing that a figure is made of. Their places and sizes are in the pixels of the view's
// `size`, whatever size a frame is drawn at, and lie in the picture or close to it.
namespace voxcast {

/// A filled rectangle, whose colour runs from `top` to `bottom`.
struct BoxMark {
    Area area;
    glm::dvec3 top{};
    glm::dvec3 bottom = top;
    double opacity = 1;
    double cornerRadius = 0;
};

/// A rectangle that is divided into equally wide columns of these colours.
struct RampMark {
    Area area;
    std::vector<glm::dvec3> colors;
};

/// All that lies within `radius` of any of the pieces. A piece is a point, a line between two points, or a
/// filled triangle.
struct ShapeMark {
    using Piece = std::vector<glm::dvec2>;

    std::vector<Piece> pieces;
    double radius = 0;
    glm::dvec3 color{};
    double opacity = 1;
};

/// One line of text.
struct TextMark {
    std::string text;
    /// The left end of the baseline.
    glm::dvec2 origin{};
    double size = 0;
    glm::dvec3 color{};
};

using Mark = std::variant<BoxMark, RampMark, ShapeMark, TextMark>;

struct Drawing {
    /// The size of the picture that the marks are placed in.
    glm::dvec2 size{};
    /// Later marks cover earlier ones.
    std::vector<Mark> marks;
};

}  // namespace voxcast
