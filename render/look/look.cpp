#include "render/look/look.h"

#include <algorithm>

namespace voxcast {
namespace {

/// Evaluates a curve at `value`. It is straight between its points on that scale, and constant beyond its
/// ends.
template <typename Level>
Level heightAt(const std::vector<ControlPoint<Level>>& points, double value, Scale scale) {
    const auto after = std::ranges::upper_bound(points, value, {}, &ControlPoint<Level>::value);
    if (after == points.begin()) return points.front().level;
    if (after == points.end()) return points.back().level;
    const auto before = after - 1;
    const Window segment{before->value, after->value, before->value > 0 ? scale : Scale::Linear};
    // Two values that differ in their last digits may have the same logarithm.
    const double fraction = segment.fractionOf(value);
    return before->level + (after->level - before->level) * (std::isfinite(fraction) ? fraction : 0);
}

}  // namespace

double Look::opacityAt(double value) const {
    return heightAt(opacity, value, window.scale);
}

glm::dvec3 Look::colorAt(double value) const {
    if (gamma != 1 && value > window.low && value < window.high)
        value = window.at(std::pow(window.fractionOf(value), gamma));
    return heightAt(color, value, window.scale);
}

}  // namespace voxcast
