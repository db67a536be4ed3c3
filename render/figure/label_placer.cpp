#include "render/figure/label_placer.h"

#include <cmath>

#include <glm/geometric.hpp>

namespace voxcast {
namespace {

/// Returns the rectangle that touches the perch's point, and lies wholly beyond it. It slides along its own
/// edge as the direction turns, so that a label does not jump in a film.
Area areaOn(const Perch& perch, const glm::dvec2& size) {
    const glm::dvec2 reach = glm::abs(perch.direction);
    const glm::dvec2 side = glm::clamp(3.0 * perch.direction / std::max(reach.x, reach.y), -1.0, 1.0);
    return Area::around(perch.point + side * size / 2.0, size);
}

}  // namespace

LabelPlacer::Placed LabelPlacer::place(const glm::dvec2& size, std::span<const Perch> perches) {
    // A label that is pushed back into the page covers its own line, which is worse than touching a label.
    constexpr double kCostOfLeaving = 4;
    // An arrow fills little of its rectangle, and hides no text.
    constexpr double kCostOfArrow = 0.05;
    Placed best;
    double leastCost = HUGE_VAL;
    for (std::size_t i = 0; i < perches.size() && leastCost > 0; ++i) {
        const Area area = areaOn(perches[i], size);
        const glm::dvec2 push = glm::max(page_.low - area.low, glm::min(page_.high - area.high, 0.0));
        const Area inPage{area.low + push, area.high + push};
        double cost = kCostOfLeaving * glm::dot(glm::abs(push), glm::dvec2(size.y, size.x));
        for (std::size_t other = 0; other < taken_.size() && cost < leastCost; ++other)
            cost += inPage.overlap(taken_[other]) + kCostOfArrow * perches[i].arrow.overlap(taken_[other]);
        for (std::size_t other = 0; other < arrows_.size() && cost < leastCost; ++other)
            cost += kCostOfArrow * (inPage.overlap(arrows_[other]) +
                                    kCostOfArrow * perches[i].arrow.overlap(arrows_[other]));
        if (cost < leastCost) {
            leastCost = cost;
            best = {inPage, i};
        }
    }
    keepClear(best.area);
    arrows_.push_back(perches[best.perch].arrow);
    return best;
}

}  // namespace voxcast
