#include "render/figure/guides.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>

#include "render/figure/projection.h"
#include "render/figure/ticks.h"
#include "render/figure/wording.h"

namespace voxcast {
namespace {

/// The space between a plate's edge and what is on it, and the radius of its corners, in units of `em`.
constexpr double kPlatePadding = 0.5;
constexpr double kPlateRounding = 0.35;

void addScaleBar(const ResolvedView& view, const Area& area, double em, Sheet& sheet) {
    const double padding = kPlatePadding * em;
    const double room = area.size().x - 2 * padding;
    const double worldPerPixel = Projection(view).worldPerPixel();
    const double length = roundNumberUpTo(room * worldPerPixel);
    // In perspective, nearer and further things have other scales than the target has.
    const bool isExact = view.camera.height || view.settings.mode == Mode::Slice;
    const Caption caption = Caption::fitted(
        (isExact ? "" : "≈ ") + wording::roundDistance(length, view.volume->header()), em, room);

    const double barWidth = length / worldPerPixel;
    const double width = std::max(barWidth, caption.width);
    const glm::dvec2 foot =
        glm::round(glm::dvec2(area.low.x + padding + (width - barWidth) / 2, area.high.y - padding));
    sheet.addPlate({area.low, {area.low.x + width + 2 * padding, area.high.y}}, kPlateRounding * em);
    sheet.add(BoxMark{{{foot.x, foot.y - wholePixels(0.3 * em)}, {foot.x + barWidth, foot.y}},
                      sheet.inkAt(foot.y)});
    sheet.addCaption(caption, {foot.x + barWidth / 2, area.low.y + 0.85 * em}, Sheet::kMiddle);
}

void addTime(const ResolvedLayer& series, const Area& area, double em, Sheet& sheet) {
    const double padding = kPlatePadding * em;
    const Caption caption =
        Caption::fitted(wording::time(series.volume->header(), series.time), em, area.size().x - 2 * padding);
    sheet.addPlate({area.low, {area.low.x + caption.width + 2 * padding, area.high.y}}, kPlateRounding * em);
    sheet.addCaption(caption, {area.low.x + padding, area.centre().y}, Sheet::kLeft);
}

void addEdgeLetters(const CameraAxes& axes, const std::array<Area, 4>& areas, double em, Sheet& sheet) {
    const std::array directions{-axes.right, axes.right, axes.up, -axes.up};
    for (std::size_t i = 0; i < areas.size(); ++i) {
        const Caption letters = Caption::of(wording::patientDirection(directions[i]), em);
        const glm::dvec2 size(std::clamp(letters.width + 0.6 * em, areas[i].size().y, areas[i].size().x),
                              areas[i].size().y);
        sheet.addPlate(Area::around(areas[i].centre(), size), kPlateRounding * em);
        sheet.addCaption(letters, areas[i].centre(), Sheet::kMiddle);
    }
}

/// Draws a spoke with a lettered knob for each of a patient's six directions, or for the world's three axes.
void addAxes(const CameraAxes& axes, bool patient, const Area& area, Sheet& sheet) {
    constexpr glm::dvec3 kColors[] = {{0.94, 0.54, 0.5}, {0.56, 0.82, 0.54}, {0.54, 0.71, 0.97}};
    struct Spoke {
        /// This is right, down and away from the camera.
        glm::dvec3 direction;
        glm::dvec3 color;
        char letter;
    };
    std::vector<Spoke> spokes;
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec3 direction(axes.right[axis], -axes.up[axis], axes.forward[axis]);
        spokes.push_back(
            {direction, kColors[axis], patient ? wording::patientLetter(axis, true) : "XYZ"[axis]});
        if (patient) spokes.push_back({-direction, kColors[axis], wording::patientLetter(axis, false)});
    }
    std::ranges::stable_sort(spokes, std::greater(), [](const Spoke& spoke) { return spoke.direction.z; });

    const glm::dvec2 hub = area.centre();
    const double radius = area.size().x / 2;
    const double knob = 0.22 * radius;
    sheet.addPlate(area, radius);
    for (const Spoke& spoke : spokes) {
        const glm::dvec2 end = hub + glm::dvec2(spoke.direction) * 0.7 * radius;
        // An axis that points away is paler, which tells it from one that points at the camera.
        const glm::dvec3 color =
            glm::mix(spoke.color, sheet.backgroundAt(end.y), 0.5 * std::max(0.0, spoke.direction.z));
        sheet.add(ShapeMark{{{hub, end}}, 0.022 * radius, color});
        sheet.add(ShapeMark{{{end}}, knob, color});
        sheet.addCaption(Caption::of({spoke.letter}, 1.3 * knob), end, Sheet::kMiddle, contrastTo(color));
    }
}

}  // namespace

void addGuides(const ResolvedView& view, const OverlayLayout& layout, Sheet& sheet) {
    const CameraAxes axes = axesOf(view.camera);
    if (layout.scaleBar) addScaleBar(view, *layout.scaleBar, layout.em, sheet);
    if (layout.time) addTime(*firstSeriesOf(view), *layout.time, layout.em, sheet);
    if (layout.edgeLetters) addEdgeLetters(axes, *layout.edgeLetters, layout.em, sheet);
    if (layout.axes) addAxes(axes, view.volume->header().lps, *layout.axes, sheet);
}

}  // namespace voxcast
