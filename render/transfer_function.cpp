#include "render/transfer_function.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/packing.hpp>

namespace voxcast {
namespace {

// Small tables stay in the GPU's first-level cache, so they grow only for fine detail.
constexpr double kFewestIntervals = 1024;
constexpr double kMostIntervals = 65536;
constexpr double kIntervalsPerSegment = 64;

template <typename Level>
Level levelAt(const std::vector<ControlPoint<Level>>& points, double value) {
    const auto after = std::ranges::upper_bound(points, value, {}, &ControlPoint<Level>::value);
    if (after == points.begin()) return points.front().level;
    if (after == points.end()) return points.back().level;
    const auto before = after - 1;
    const double fraction = (value - before->value) / (after->value - before->value);
    return before->level + (after->level - before->level) * fraction;
}

/// Between stored values and the values that the look's curves are read at.
struct Lookup {
    const Interval& window;
    const TransferSettings& settings;
    const ValueMapping& mapping;

    // Written as a change to the value, so that the defaults leave it exact.
    [[nodiscard]] double fromStored(double stored) const {
        const double value = mapping.physical(stored);
        return value + (value - window.low) * (settings.scale - 1) -
               settings.offset * settings.scale * window.span();
    }

    [[nodiscard]] double toStored(double value) const {
        return mapping.stored(window.at(window.fractionOf(value) / settings.scale + settings.offset));
    }
};

/// Where the look varies, and its narrowest segment, in stored values.
struct Detail {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double narrowest = std::numeric_limits<double>::infinity();

    template <typename Level>
    void include(const std::vector<ControlPoint<Level>>& points, const Lookup& lookup) {
        for (std::size_t i = 1; i < points.size(); ++i) {
            if (points[i].level == points[i - 1].level) continue;
            const double from = lookup.toStored(points[i - 1].value);
            const double to = lookup.toStored(points[i].value);
            low = std::min({low, from, to});
            high = std::max({high, from, to});
            if (from != to) narrowest = std::min(narrowest, std::abs(to - from));
        }
    }
};

struct Grid {
    double origin = 0;
    double entriesPerValue = 0;
    int intervals = 0;
};

Grid chooseGrid(const Detail& detail, const StoredValues& values) {
    if (values.range.low > values.range.high) return {};
    if (!(detail.low <= detail.high)) return {.origin = values.range.low};
    // A margin gives a jump at either end an entry on its outer side.
    const double largest = std::max(std::abs(detail.low), std::abs(detail.high));
    const double margin =
        values.integers ? 1 : std::max({(detail.high - detail.low) / 256, largest * 1e-6, 1e-30});
    double low = std::clamp<double>(detail.low - margin, values.range.low, values.range.high);
    double high = std::clamp<double>(detail.high + margin, values.range.low, values.range.high);
    low = values.integers ? std::floor(low) : static_cast<float>(low);
    if (values.integers) high = std::ceil(high);
    const double span = high - low;
    if (!(span > 1e-33)) return {.origin = low};

    const double wanted = std::clamp(std::ceil(span / detail.narrowest * kIntervalsPerSegment),
                                     kFewestIntervals, kMostIntervals);
    double perValue = wanted / span;
    if (values.integers) perValue = std::min(std::ceil(perValue), std::floor(kMostIntervals / span));
    return {low, perValue, static_cast<int>(std::lround(span * perValue))};
}

kernels::VisibleValues findVisible(const std::vector<kernels::TransferEntry>& entries, const Grid& grid) {
    // An entry serves values up to half an interval away; the rest allows for rounding.
    constexpr double kReach = 0.75;
    const auto valueAt = [&](std::size_t entry, double offset) {
        return static_cast<float>(grid.origin +
                                  (static_cast<double>(entry) - 1 + offset) / grid.entriesPerValue);
    };
    const auto visibleAt = [&](std::size_t entry) { return entries[entry].blueAlpha >> 16U != 0; };

    std::vector<kernels::ValueRange> runs;
    for (std::size_t entry = 1; entry < entries.size(); ++entry) {
        if (!visibleAt(entry)) continue;
        if (!visibleAt(entry - 1))
            runs.push_back({.low = entry == 1 ? -kernels::kInfinity : valueAt(entry, -kReach)});
        runs.back().high = entry + 1 == entries.size() ? kernels::kInfinity : valueAt(entry, kReach);
    }
    // Bridging a gap costs some skipping, never correctness.
    while (runs.size() > kernels::VisibleValues::kCapacity) {
        std::size_t closest = 1;
        for (std::size_t i = 2; i < runs.size(); ++i) {
            if (runs[i].low - runs[i - 1].high < runs[closest].low - runs[closest - 1].high) closest = i;
        }
        runs[closest - 1].high = runs[closest].high;
        runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(closest));
    }
    kernels::VisibleValues visible{.count = static_cast<int>(runs.size())};
    std::ranges::copy(runs, visible.ranges);
    return visible;
}

}  // namespace

TransferFunction tabulate(const Look& look, const TransferSettings& settings, const StoredValues& values) {
    const Lookup lookup{look.window, settings, values.mapping};
    Detail detail;
    if (settings.scale != 0) {
        detail.include(look.opacity, lookup);
        detail.include(look.color, lookup);
    }
    const Grid grid = chooseGrid(detail, values);

    TransferFunction result;
    result.entries.reserve(grid.intervals + 2);
    result.entries.emplace_back();
    for (int i = 0; i <= grid.intervals; ++i) {
        const double value = lookup.fromStored(i == 0 ? grid.origin : grid.origin + i / grid.entriesPerValue);
        const glm::dvec3 color = levelAt(look.color, value);
        const double opacity = std::clamp(levelAt(look.opacity, value) * settings.density, 0.0, 1.0);
        const double stepOpacity = 1 - std::pow(1 - opacity, settings.stepRatio);
        result.entries.push_back({glm::packHalf2x16(glm::vec2(color.x, color.y)),
                                  glm::packHalf2x16(glm::vec2(color.z, stepOpacity))});
    }
    result.table = {.origin = static_cast<float>(grid.origin),
                    .entriesPerValue = static_cast<float>(grid.entriesPerValue),
                    .lastEntry = static_cast<float>(grid.intervals + 1)};
    result.visible = findVisible(result.entries, grid);
    result.contrast = grid.intervals > 0 ? grid.intervals / grid.entriesPerValue
                                         : look.window.span() / std::abs(values.mapping.slope);
    return result;
}

}  // namespace voxcast
