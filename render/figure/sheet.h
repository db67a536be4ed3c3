#pragma once

#include <string_view>

#include "render/figure/marks.h"
#include "render/view/view.h"

namespace voxcast {

/// Returns black or white, whichever stands out more against `color`.
glm::dvec3 contrastTo(const glm::dvec3& color);

/// A line of text that has been fitted into some room, and has no place yet. Its lengths are in pixels.
struct Caption {
    std::string text;
    double size = 0;
    double width = 0;

    /// Takes a line as it is.
    static Caption of(std::string line, double size);
    /// Makes any text into one line that is no wider than `room`. It shrinks a little before it is cut short.
    static Caption fitted(std::string_view text, double size, double room);
};

/// Collects a figure's marks, and gives its overlays one style. An overlay lies on a translucent plate of the
/// background's colour, which does not show on the background and veils any matter that comes under it. Its
/// ink is black or white, to suit that colour. A transparent background's colour stands for the page.
class Sheet {
public:
    /// Which point of a caption is put at a given place, as a fraction of its width.
    static constexpr double kLeft = 0;
    static constexpr double kMiddle = 0.5;

    explicit Sheet(const ViewSettings& settings);

    [[nodiscard]] const glm::dvec2& size() const { return drawing_.size; }
    [[nodiscard]] glm::dvec3 backgroundAt(double y) const;
    [[nodiscard]] glm::dvec3 inkAt(double y) const { return contrastTo(backgroundAt(y)); }

    void add(Mark mark) { drawing_.marks.push_back(std::move(mark)); }
    void addPlate(const Area& area, double cornerRadius);
    /// `at` is level with the middle of the caption's capitals. Without a colour, the caption is in ink.
    void addCaption(const Caption& caption, const glm::dvec2& at, double anchor,
                    const std::optional<glm::dvec3>& color = {});

    Drawing finish() && { return std::move(drawing_); }

private:
    Drawing drawing_;
    glm::dvec3 top_;
    glm::dvec3 bottom_;
};

/// How much a plate hides of what lies under it.
inline constexpr double kPlateOpacity = 0.75;

/// Returns the nearest whole number of pixels, but at least one. Level lines of such a width are sharp.
double wholePixels(double length);

}  // namespace voxcast
