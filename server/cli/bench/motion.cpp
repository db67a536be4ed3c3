#include "cli/bench/motion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "api/view/view_parser.h"
#include "render/view/camera.h"

namespace voxcast::bench {
namespace {

/// The camera comes back to the same place only after millions of frames.
constexpr double kDegreesPerStep = 6.0137;

using Point = std::array<double, 2>;
using Curve = std::vector<Point>;

glm::dvec3 toPoint(const Json& list) {
    return {list.at(0).get<double>(), list.at(1).get<double>(), list.at(2).get<double>()};
}

/// Rises from 0 towards 1, and starts again after `period` steps.
double sweep(std::int64_t step, int period) {
    return static_cast<double>(step % period) / period;
}

/// Returns a number from 0 to 1 that is different at every step.
double fractionAt(std::int64_t step) {
    return std::fmod(static_cast<double>(step) * std::numbers::phi, 1);
}

double opacityAt(const Curve& curve, double value) {
    const auto next = std::ranges::upper_bound(curve, value, {}, [](const Point& point) { return point[0]; });
    if (next == curve.begin()) return curve.front()[1];
    if (next == curve.end()) return curve.back()[1];
    const Point& last = *std::prev(next);
    return std::lerp(last[1], (*next)[1], (value - last[0]) / ((*next)[0] - last[0]));
}

/// Returns the range of values over which the curve is visible and changes, or the window if there is none.
Point visibleStretch(const Curve& curve, const Point& window) {
    const auto shows = [](const Point& point) { return point[1] > 0; };
    const auto first = std::ranges::find_if(curve, shows);
    if (first == curve.end()) return window;
    const auto last = std::find_if(curve.rbegin(), curve.rend(), shows);
    const double low = (first == curve.begin() ? *first : *std::prev(first))[0];
    const double high = (last == curve.rbegin() ? *last : *std::prev(last))[0];
    if (low < high) return {low, high};
    return {low, low + window[1] - window[0]};
}

/// Clears the opacity below a threshold, and in a narrow notch above it. The notch is needed because a volume
/// of integers has only so many thresholds. It may lie hidden inside opaque matter, so the threshold always
/// cuts into the curve. The three sweeps take strides that 8 bits can tell apart, and repeat together only
/// after 20,881 steps.
Curve withThreshold(const Curve& curve, const Point& window, std::int64_t step) {
    const Point stretch = visibleStretch(curve, window);
    const auto at = [&](double fraction) { return std::lerp(stretch[0], stretch[1], fraction); };
    const double threshold = at(0.04 + 0.1 * sweep(step, 19));
    const double notch = 0.15 + 0.8 * sweep(step, 157);
    const double from = at(notch);
    const double to = at(notch + 0.01 + 0.04 * sweep(step, 7));

    Curve changed{{threshold, 0}, {threshold, opacityAt(curve, threshold)}};
    const auto keepBetween = [&](double low, double high) {
        std::ranges::copy_if(curve, std::back_inserter(changed),
                             [&](const Point& point) { return point[0] > low && point[0] < high; });
    };
    keepBetween(threshold, from);
    changed.insert(changed.end(),
                   {{from, opacityAt(curve, from)}, {from, 0}, {to, 0}, {to, opacityAt(curve, to)}});
    keepBetween(to, HUGE_VAL);
    changed.resize(std::min(changed.size(), kMaxCurvePoints));
    return changed;
}

/// Hides one label, and dims those that the view does not list.
void changeLabels(Json& labels, std::int64_t step) {
    labels[std::to_string(1 + step % 255)]["opacity"] = 0;
    Json& opacity = labels.at("default").at("opacity");
    opacity = opacity.get<double>() * (0.9 - 0.1 * fractionAt(step));
}

Json transferPatch(const Json& view, std::int64_t step) {
    Json layers = view.at("layers");
    const auto plain = std::find_if(layers.begin(), layers.end(),
                                    [](const Json& layer) { return !layer.contains("labels"); });
    if (plain == layers.end()) {
        changeLabels(layers.at(0).at("labels"), step);
    } else if (view.at("mode") == "composite") {
        (*plain)["opacity"] = withThreshold(plain->at("opacity"), plain->at("window"), step);
    } else {
        // These modes ignore the opacity. The offset moves their colours, and an isosurface's value.
        return {{"transferOffset", view.at("transferOffset").get<double>() + 0.01 * (1 + fractionAt(step))}};
    }
    return {{"layers", std::move(layers)}};
}

}  // namespace

Motion orbiting(const Json& filledView, int clients) {
    const Json& given = filledView.at("camera");
    const Camera camera{toPoint(given.at("position")), toPoint(given.at("target")), toPoint(given.at("up"))};
    return [camera, clients](int client, std::int64_t step) {
        const double degrees = 360.0 * client / clients + kDegreesPerStep * static_cast<double>(step);
        const glm::dvec3 position = orbited(camera, degrees).position;
        return fmt::format(R"({{"camera":{{"position":[{},{},{}]}}}})", position.x, position.y, position.z);
    };
}

Motion changingTransfer(const Json& filledView, int clients) {
    return [filledView, clients](int client, std::int64_t step) {
        return toText(transferPatch(filledView, step * clients + client));
    };
}

}  // namespace voxcast::bench
