#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <glm/vec2.hpp>

// The one font of all figures. Lengths are in units of its size, unless they are said to be pixels, and y
// runs down. Any thread may call these functions.
namespace voxcast::font {

/// The height of capitals and digits.
inline constexpr double kCapHeight = 0.73;

struct Glyph {
    unsigned id = 0;
    /// This counts from the left end of the line's baseline.
    glm::dvec2 at{};
};

struct ShapedLine {
    std::vector<Glyph> glyphs;
    double width = 0;
};

/// Turns a line of UTF-8 into glyphs, with its right-to-left parts in their order and its letters joined.
/// A character that the font lacks becomes an empty box.
ShapedLine shape(std::string_view line);

/// Returns the width of a character that stands alone.
double advanceOf(char32_t character);

/// Takes `count` pixels of a row that a glyph covers equally, from 0 to 1.
using SpanSink = std::function<void(glm::ivec2 first, int count, float coverage)>;

/// Gives the pixels that a glyph covers, from `low` up to but without `high`. `origin` and `size` are in
/// pixels. A pixel's coverage does not depend on those bounds.
void rasterise(unsigned glyph, const glm::dvec2& origin, const glm::dvec2& size, const glm::ivec2& low,
               const glm::ivec2& high, SpanSink sink);

}  // namespace voxcast::font
