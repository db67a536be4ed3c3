#include "render/figure/sheet.h"

#include <algorithm>
#include <cmath>

#include <glm/exponential.hpp>
#include <glm/geometric.hpp>

#include "render/figure/font.h"
#include "render/figure/line_breaks.h"

namespace voxcast {

glm::dvec3 contrastTo(const glm::dvec3& color) {
    // At this luminance, black and white both have a contrast ratio of 4.6.
    constexpr double kMiddleLuminance = 0.18;
    const double luminance = glm::dot(glm::pow(color, glm::dvec3(2.2)), glm::dvec3(0.2126, 0.7152, 0.0722));
    return glm::dvec3(luminance > kMiddleLuminance ? 0 : 1);
}

double wholePixels(double length) {
    return std::max(1.0, std::round(length));
}

Caption Caption::of(std::string line, double size) {
    const double width = font::shape(line).width * size;
    return {std::move(line), size, width};
}

Caption Caption::fitted(std::string_view text, double size, double room) {
    constexpr double kSmallest = 0.7;
    std::vector<std::string> lines = breakIntoLines(text, {.width = room / (kSmallest * size)});
    Caption caption = of(lines.empty() ? "" : std::move(lines.front()), size);
    if (caption.width > room) caption = {std::move(caption.text), size * room / caption.width, room};
    return caption;
}

Sheet::Sheet(const ViewSettings& settings)
    : drawing_{.size = {settings.size[0], settings.size[1]}},
      top_(settings.backgroundTop.value_or(settings.background)),
      bottom_(settings.background) {}

glm::dvec3 Sheet::backgroundAt(double y) const {
    return glm::mix(top_, bottom_, std::clamp(y / size().y, 0.0, 1.0));
}

void Sheet::addPlate(const Area& area, double cornerRadius) {
    add(BoxMark{area, backgroundAt(area.low.y), backgroundAt(area.high.y), kPlateOpacity, cornerRadius});
}

void Sheet::addCaption(const Caption& caption, const glm::dvec2& at, double anchor,
                       const std::optional<glm::dvec3>& color) {
    // A baseline between two rows of pixels keeps small text sharp.
    const glm::dvec2 origin(at.x - anchor * caption.width,
                            std::round(at.y + font::kCapHeight * caption.size / 2));
    add(TextMark{caption.text, origin, caption.size, color.value_or(inkAt(at.y))});
}

}  // namespace voxcast
