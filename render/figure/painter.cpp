#include "render/figure/painter.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

#include "render/base/cancellation.h"
#include "render/figure/font.h"

namespace voxcast {
namespace {

/// The pixels of a row or a column from `first` up to but without `end`.
struct PixelRange {
    int first = 0;
    int end = 0;
};

/// Returns how much of the pixel that starts at `pixel` lies between `low` and `high`.
double shareBetween(int pixel, double low, double high) {
    return std::max(0.0, std::min(pixel + 1.0, high) - std::max<double>(pixel, low));
}

double distanceTo(const ShapeMark::Piece& piece, const glm::dvec2& point) {
    double leastSquare = HUGE_VAL;
    int turns = 0;
    for (std::size_t i = 0; i < (piece.size() == 2 ? 1 : piece.size()); ++i) {
        const glm::dvec2 edge = piece[i + 1 == piece.size() ? 0 : i + 1] - piece[i];
        const glm::dvec2 offset = point - piece[i];
        const double along = glm::dot(offset, edge) / std::max(glm::dot(edge, edge), 1e-30);
        const glm::dvec2 away = offset - edge * std::clamp(along, 0.0, 1.0);
        leastSquare = std::min(leastSquare, glm::dot(away, away));
        turns += edge.x * offset.y > edge.y * offset.x ? 1 : -1;
    }
    // A point that is on the same side of all three edges lies inside, where distances are negative.
    return std::abs(turns) == 3 ? -std::sqrt(leastSquare) : std::sqrt(leastSquare);
}

/// Returns the least and the greatest x of the part of a piece that lies between two heights.
glm::dvec2 extentBetween(const ShapeMark::Piece& piece, double top, double bottom) {
    glm::dvec2 extent(HUGE_VAL, -HUGE_VAL);
    for (std::size_t i = 0; i < piece.size(); ++i) {
        const glm::dvec2 from = piece[i];
        const glm::dvec2 to = piece[(i + 1) % piece.size()];
        if (std::max(from.y, to.y) < top || std::min(from.y, to.y) > bottom) continue;
        for (const glm::dvec2& end : {from, to}) {
            const double y = std::clamp(end.y, top, bottom);
            const double x = y == end.y ? end.x : from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
            extent = {std::min(extent.x, x), std::max(extent.y, x)};
        }
    }
    return extent;
}

/// Paints each kind of mark. It works in the whole frame's pixels, and visits only those near the mark.
class Painter {
public:
    Painter(const glm::dvec2& scale, int firstRow, Image& image)
        : scale_(scale), low_(0, firstRow), high_(image.width(), firstRow + image.height()), image_(image) {}

    void operator()(const BoxMark& box) {
        const Area area = scaled(box.area);
        const double radius = box.cornerRadius * scale_.y;
        const Area straight = area.grown(-radius);
        const PixelRange rows = pixelsOn(1, area.low.y, area.high.y);
        const PixelRange columns = pixelsOn(0, area.low.x, area.high.x);
        for (int y = rows.first; y < rows.end; ++y) {
            const double down = std::clamp((y + 0.5 - area.low.y) / area.size().y, 0.0, 1.0);
            const glm::vec3 color = glm::mix(box.top, box.bottom, down);
            const double rowOpacity = box.opacity * shareBetween(y, area.low.y, area.high.y);
            for (int x = columns.first; x < columns.end; ++x) {
                const glm::dvec2 centre(x + 0.5, y + 0.5);
                const glm::dvec2 beyond = glm::max(straight.low - centre, centre - straight.high);
                const bool inCorner = radius > 0 && beyond.x > 0 && beyond.y > 0;
                blend(x, y, color,
                      inCorner ? box.opacity * std::clamp(radius + 0.5 - glm::length(beyond), 0.0, 1.0)
                               : rowOpacity * shareBetween(x, area.low.x, area.high.x));
            }
        }
    }

    void operator()(const RampMark& ramp) {
        const Area area = scaled(ramp.area);
        const PixelRange rows = pixelsOn(1, area.low.y, area.high.y);
        const PixelRange columns = pixelsOn(0, area.low.x, area.high.x);
        const auto count = static_cast<double>(ramp.colors.size());
        for (int y = rows.first; y < rows.end; ++y) {
            for (int x = columns.first; x < columns.end; ++x) {
                const double index =
                    std::clamp((x + 0.5 - area.low.x) / area.size().x * count, 0.0, count - 1);
                blend(x, y, ramp.colors[static_cast<std::size_t>(index)],
                      shareBetween(x, area.low.x, area.high.x) * shareBetween(y, area.low.y, area.high.y));
            }
        }
    }

    void operator()(ShapeMark shape) {
        const double reach = shape.radius * scale_.y + 0.5;
        glm::dvec2 heights(HUGE_VAL, -HUGE_VAL);
        for (ShapeMark::Piece& piece : shape.pieces) {
            for (glm::dvec2& point : piece) {
                point *= scale_;
                heights = {std::min(heights.x, point.y), std::max(heights.y, point.y)};
            }
        }
        // A row's coverage is gathered from all the pieces first, so that their joints do not show.
        std::vector<double> coverage(high_.x);
        std::vector<PixelRange> touched;
        const PixelRange rows = pixelsOn(1, heights.x - reach, heights.y + reach);
        for (int y = rows.first; y < rows.end; ++y) {
            touched.clear();
            for (const ShapeMark::Piece& piece : shape.pieces) {
                const glm::dvec2 extent = extentBetween(piece, y + 0.5 - reach, y + 0.5 + reach);
                const PixelRange columns =
                    touched.emplace_back(pixelsOn(0, extent.x - reach, extent.y + reach));
                for (int x = columns.first; x < columns.end; ++x)
                    coverage[x] = std::max(coverage[x], reach - distanceTo(piece, {x + 0.5, y + 0.5}));
            }
            for (const PixelRange& columns : touched) {
                for (int x = columns.first; x < columns.end; ++x) {
                    blend(x, y, shape.color, shape.opacity * std::min(coverage[x], 1.0));
                    coverage[x] = 0;
                }
            }
        }
    }

    void operator()(const TextMark& text) {
        const auto paintSpan = [&](glm::ivec2 first, int count, float coverage) {
            for (int x = first.x; x < first.x + count; ++x) blend(x, first.y, text.color, coverage);
        };
        for (const font::Glyph& glyph : font::shape(text.text).glyphs) {
            font::rasterise(glyph.id, (text.origin + glyph.at * text.size) * scale_, text.size * scale_, low_,
                            high_, paintSpan);
        }
    }

private:
    [[nodiscard]] Area scaled(const Area& area) const { return {area.low * scale_, area.high * scale_}; }

    /// Returns the image's pixels along an axis that reach between `low` and `high`.
    [[nodiscard]] PixelRange pixelsOn(int axis, double low, double high) const {
        if (!(low < high)) return {};
        const auto within = [&](double at) {
            return static_cast<int>(std::clamp<double>(at, low_[axis], high_[axis]));
        };
        return {within(std::floor(low)), within(std::ceil(high))};
    }

    void blend(int x, int y, const glm::vec3& color, double opacity) {
        if (!(opacity > 0)) return;
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative.
        const auto toByte = [](float level) { return static_cast<std::uint8_t>(level + 0.5F); };
        std::uint8_t* pixel = image_.pixel(x, y - low_.y);
        auto share = static_cast<float>(opacity);
        if (image_.channels() == 4) {
            // A PNG's colours are not premultiplied, so the old colour counts only as far as it was opaque.
            const float alpha = share + (1 - share) * static_cast<float>(pixel[3]) / 255;
            pixel[3] = toByte(alpha * 255);
            if (alpha > 0) share /= alpha;
        }
        for (int i = 0; i < 3; ++i) pixel[i] = toByte(glm::mix<float>(pixel[i], color[i] * 255, share));
    }

    glm::dvec2 scale_;
    glm::ivec2 low_;
    glm::ivec2 high_;
    Image& image_;
};

}  // namespace

void paint(const Drawing& drawing, const std::array<int, 2>& frameSize, int firstRow, Image& image) {
    Painter painter(glm::dvec2(frameSize[0], frameSize[1]) / drawing.size, firstRow, image);
    for (const Mark& mark : drawing.marks) {
        stopIfUnwanted();
        std::visit(painter, mark);
    }
}

}  // namespace voxcast
