#include "cli/bench/motion.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "api/view_parser.h"
#include "render/camera.h"

namespace voxcast::bench {
namespace {

/// The camera comes back to the same place only after millions of frames.
constexpr double kDegreesPerStep = 6.0137;

using Point = std::array<double, 2>;
using Curve = std::vector<Point>;
using Fractions = std::array<double, 3>;

glm::dvec3 toPoint(const Json& list) {
    return {list.at(0).get<double>(), list.at(1).get<double>(), list.at(2).get<double>()};
}

/// Fills the unit cube evenly, so that no point comes near a recent one.
Fractions fractionsAt(std::int64_t index) {
    // The root of x^4 = x + 1, which is to three dimensions what the golden ratio is to one.
    constexpr double kRoot = 1.2207440846057595;
    const auto along = [&](int power) {
        return std::fmod(static_cast<double>(index) / std::pow(kRoot, power), 1);
    };
    return {along(1), along(2), along(3)};
}

double levelAt(const Curve& curve, double value) {
    const auto next = std::ranges::upper_bound(curve, value, {}, [](const Point& point) { return point[0]; });
    if (next == curve.begin()) return curve.front()[1];
    if (next == curve.end()) return curve.back()[1];
    const Point& last = *std::prev(next);
    return std::lerp(last[1], (*next)[1], (value - last[0]) / ((*next)[0] - last[0]));
}

/// The values over which the curve shows and changes; the window if there are none.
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

/// Clears what is below a threshold, and a narrow notch above it. A volume of integers has only so many
/// thresholds, but many thousands of such combinations.
Curve withThreshold(const Curve& curve, const Point& window, const Fractions& fractions) {
    const Point stretch = visibleStretch(curve, window);
    const auto at = [&](double fraction) { return std::lerp(stretch[0], stretch[1], fraction); };
    const double threshold = at(0.1 * fractions[0]);
    const double notch = 0.15 + 0.8 * fractions[1];
    const double from = at(notch);
    const double to = at(notch + 0.01 + 0.03 * fractions[2]);

    Curve changed{{threshold, 0}, {threshold, levelAt(curve, threshold)}};
    const auto keepBetween = [&](double low, double high) {
        std::ranges::copy_if(curve, std::back_inserter(changed),
                             [&](const Point& point) { return point[0] > low && point[0] < high; });
    };
    keepBetween(threshold, from);
    changed.insert(changed.end(),
                   {{from, levelAt(curve, from)}, {from, 0}, {to, 0}, {to, levelAt(curve, to)}});
    keepBetween(to, HUGE_VAL);
    changed.resize(std::min(changed.size(), kMaxCurvePoints));
    return changed;
}

/// Hides one label, and dims those that the view does not list.
void changeLabels(Json& labels, const Fractions& fractions) {
    labels[std::to_string(1 + static_cast<int>(255 * fractions[0]))]["opacity"] = 0;
    Json& opacity = labels.at("default").at("opacity");
    opacity = opacity.get<double>() * (1 - 0.1 * fractions[1]);
}

Json transferPatch(const Json& view, const Fractions& fractions) {
    Json layers = view.at("layers");
    const auto plain = std::find_if(layers.begin(), layers.end(),
                                    [](const Json& layer) { return !layer.contains("labels"); });
    if (plain == layers.end()) {
        changeLabels(layers.at(0).at("labels"), fractions);
    } else if (view.at("mode") == "composite") {
        (*plain)["opacity"] = withThreshold(plain->at("opacity"), plain->at("window"), fractions);
    } else {
        // These modes ignore the opacity. The offset moves their colours, and an isosurface's value.
        return {{"transferOffset", view.at("transferOffset").get<double>() + 0.02 * fractions[0]}};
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
        return toText(transferPatch(filledView, fractionsAt(step * clients + client)));
    };
}

}  // namespace voxcast::bench
