#include "render/look/transfer_function.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <glm/packing.hpp>

namespace voxcast {
namespace {

// Small tables stay in the GPU's first-level cache, so they grow only for fine detail.
constexpr double kFewestIntervals = 1024;
constexpr double kMostIntervals = 65536;
constexpr double kIntervalsPerSegment = 64;
/// The greatest half float stands for infinity.
constexpr double kOpaqueExtinction = 65504;

/// Converts between stored values and the values at which the look's curves are read.
struct Lookup {
    const Window& window;
    const TransferSettings& settings;
    const ValueMapping& mapping;

    // The result is written as a change to the value, so that the default offset and scale leave it exact.
    [[nodiscard]] double fromStored(double stored) const {
        const double value = mapping.physical(stored);
        return value + (value - window.low) * (settings.scale - 1) -
               settings.offset * settings.scale * window.span();
    }

    [[nodiscard]] double toStored(double value) const {
        constexpr double kBeyondFloats = 1e39;
        return std::clamp(mapping.stored(settings.unshifted(value, window)), -kBeyondFloats, kBeyondFloats);
    }
};

/// Returns the interval of values outside which the opacity is zero, so that the colour does not matter.
Interval visibleStretch(const std::vector<ControlPoint<double>>& opacity) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const auto shows = [](const ControlPoint<double>& point) { return point.level > 0; };
    const auto first = std::ranges::find_if(opacity, shows);
    const auto last = std::find_if(opacity.rbegin(), opacity.rend(), shows);
    return {first == opacity.begin() ? -kInfinity : std::prev(first)->value,
            last == opacity.rbegin() ? kInfinity : std::prev(last)->value};
}

/// The interval over which the look varies, and the width of its narrowest segment, in stored values.
struct Detail {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();
    double narrowest = std::numeric_limits<double>::infinity();

    template <typename Level>
    void include(const std::vector<ControlPoint<Level>>& points, const Interval& visible,
                 const Lookup& lookup) {
        for (std::size_t i = 1; i < points.size(); ++i) {
            const Interval segment{std::max(points[i - 1].value, visible.low),
                                   std::min(points[i].value, visible.high)};
            if (points[i].level == points[i - 1].level || segment.span() < 0) continue;
            const double from = lookup.toStored(segment.low);
            const double to = lookup.toStored(segment.high);
            low = std::min({low, from, to});
            high = std::max({high, from, to});
            if (from != to) narrowest = std::min(narrowest, std::abs(to - from));
        }
    }
};

/// The evenly spaced stored values at which a table has entries.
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

/// Clears the entries nearest to each point of zero opacity. A background often lies exactly at the foot of a
/// ramp, and could otherwise round to a faintly opaque entry and show as fog.
void clearFeetOfRamps(const Look& look, const Lookup& lookup, const Grid& grid, TransferFunction& function) {
    constexpr double kReach = 0.51;
    for (const ControlPoint<double>& point : look.opacity) {
        if (heightAt(look.opacity, point.value) > 0) continue;
        const double position = (lookup.toStored(point.value) - grid.origin) * grid.entriesPerValue;
        for (const double near : {std::floor(position), std::ceil(position)}) {
            if (std::abs(near - position) > kReach || near < 0 || near > grid.intervals) continue;
            function.entries[static_cast<std::size_t>(near) + 1] = {};
        }
    }
}

double contrastOf(const Detail& detail, double windowSpan) {
    if (!(detail.low <= detail.high)) return windowSpan;
    // A lone jump is a surface, however gently the values pass through it.
    return detail.low == detail.high ? windowSpan / 100 : std::min(detail.high - detail.low, windowSpan);
}

kernels::VisibleValues findVisible(const std::vector<kernels::TransferEntry>& entries, const Grid& grid) {
    // An entry serves values up to half an interval away. The extra quarter allows for rounding.
    constexpr double kReach = 0.75;
    const auto valueAt = [&](std::size_t entry, double offset) {
        return static_cast<float>(grid.origin +
                                  (static_cast<double>(entry) - 1 + offset) / grid.entriesPerValue);
    };
    const auto visibleAt = [&](std::size_t entry) { return entries[entry].blueExtinction >> 16U != 0; };

    std::vector<kernels::ValueRange> runs;
    for (std::size_t entry = 1; entry < entries.size(); ++entry) {
        if (!visibleAt(entry)) continue;
        if (!visibleAt(entry - 1))
            runs.push_back({.low = entry == 1 ? -kernels::kInfinity : valueAt(entry, -kReach)});
        runs.back().high = entry + 1 == entries.size() ? kernels::kInfinity : valueAt(entry, kReach);
    }
    // VisibleValues holds few ranges, so only the widest gaps between runs are kept. Closing a gap costs some
    // skipping, but never changes the picture.
    std::vector<std::size_t> gaps(runs.empty() ? 0 : runs.size() - 1);
    std::iota(gaps.begin(), gaps.end(), 1);
    std::ranges::stable_sort(gaps, std::greater(),
                             [&](std::size_t i) { return runs[i].low - runs[i - 1].high; });
    gaps.resize(std::min<std::size_t>(gaps.size(), kernels::VisibleValues::kCapacity - 1));
    kernels::VisibleValues visible;
    for (std::size_t i = 0; i < runs.size(); ++i) {
        if (i == 0 || std::ranges::find(gaps, i) != gaps.end()) ++visible.count;
        visible.ranges[visible.count - 1].include(runs[i]);
    }
    return visible;
}

/// `colorAt(i)` gives the colour and opacity at the grid's point i.
template <typename ColorAt>
TransferFunction fillTable(const Grid& grid, const TransferSettings& settings, const ColorAt& colorAt) {
    TransferFunction result;
    result.entries.reserve(grid.intervals + 2);
    result.entries.push_back({0, 0});
    for (int i = 0; i <= grid.intervals; ++i) {
        const auto [color, ownOpacity] = colorAt(i);
        const double opacity = std::clamp(ownOpacity * settings.density, 0.0, 1.0);
        const double extinction = std::min(-std::log1p(-opacity) * settings.stepRatio, kOpaqueExtinction);
        result.entries.push_back({glm::packHalf2x16(glm::vec2(color.x, color.y)),
                                  glm::packHalf2x16(glm::vec2(color.z, extinction))});
    }
    result.table = {
        .origin = static_cast<float>(grid.origin),
        .fractionPerValue = static_cast<float>(grid.entriesPerValue / std::max(grid.intervals, 1)),
        .intervals = grid.intervals,
        .stepRatio = static_cast<float>(std::clamp(settings.stepRatio, 1e-20, 1e20))};
    return result;
}

/// Preserves peaks of opacity that are too narrow for the table, by giving a peak's full height to the entry
/// that its value reads.
void keepNarrowPeaks(const Look& look, const Lookup& lookup, const Grid& grid, TransferFunction& function) {
    const auto& points = look.opacity;
    const auto positionOf = [&](std::size_t i) {
        return (lookup.toStored(points[i].value) - grid.origin) * grid.entriesPerValue;
    };
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        const bool peak =
            points[i].level > 0 && points[i].level >= std::max(points[i - 1].level, points[i + 1].level);
        const double nearest = std::round(positionOf(i));
        if (!peak || std::abs(positionOf(i + 1) - positionOf(i - 1)) > kIntervalsPerSegment || nearest < 0 ||
            nearest > grid.intervals)
            continue;
        const TransferFunction one = fillTable({}, lookup.settings, [&](int) {
            return std::pair(heightAt(look.color, points[i].value), points[i].level);
        });
        function.entries[static_cast<std::size_t>(nearest) + 1] = one.entries.back();
    }
}

TransferFunction tabulateLabels(const LabelLook& labels, const TransferSettings& settings,
                                const StoredValues& values) {
    const Grid grid{values.range.low, 1, static_cast<int>(values.range.high - values.range.low)};
    TransferFunction result = fillTable(grid, settings, [&](int i) {
        // An isosurface shows every label that has any opacity, so none may round to zero.
        const auto [color, opacity] = labels.of(values.labelAt(i));
        return std::pair(color, opacity > 0 ? std::max(opacity, 1e-6) : 0);
    });
    result.visible = findVisible(result.entries, grid);
    return result;
}

}  // namespace

double TransferSettings::unshifted(double value, const Window& window) const {
    const double divisor = scale == 0 ? 1e-60 : scale;
    return value + ((value - window.low) * (1 - divisor) / divisor + offset * window.span());
}

TableRecipe recipeFor(const ResolvedView& view, const ResolvedLayer& layer, const Look& look) {
    const ViewSettings& settings = view.settings;
    TableRecipe recipe{look,
                       {settings.density, settings.transferOffset, settings.transferScale,
                        isFlat(settings.mode) ? 1 : view.stepLength / view.opacityDistance}};
    // A ray passes through two walls of a label, and they share its opacity.
    if (look.labels && !isFlat(settings.mode)) recipe.settings.stepRatio = 0.5;
    if (isFlat(settings.mode) && layer.blend == Blend::Add) {
        recipe.look.opacity = {{0, 1}};
        recipe.settings.density = 1;
    }
    if (settings.mode == Mode::Isosurface) {
        // An isosurface's table only gives its colour.
        recipe.look.opacity = {{0, 1}};
        recipe.look.color = {{0, heightAt(look.color, look.isovalue)}};
        recipe.settings = {};
    }
    return recipe;
}

Shade shadeOf(const TableRecipe& recipe, double value) {
    const auto& [look, settings] = recipe;
    const double read = Lookup{look.window, settings, {}}.fromStored(value);
    return {heightAt(look.color, read), std::min(heightAt(look.opacity, read) * settings.density, 1.0)};
}

TransferFunction tabulate(const Look& look, const TransferSettings& settings, const StoredValues& values) {
    if (look.labels) return tabulateLabels(*look.labels, settings, values);
    const Lookup lookup{look.window, settings, values.mapping};
    Detail detail;
    if (settings.scale != 0) {
        const Interval visible = visibleStretch(look.opacity);
        detail.include(look.opacity, visible, lookup);
        detail.include(look.color, visible, lookup);
    }
    const Grid grid = chooseGrid(detail, values);

    TransferFunction result = fillTable(grid, settings, [&](int i) {
        const double value = lookup.fromStored(i == 0 ? grid.origin : grid.origin + i / grid.entriesPerValue);
        return std::pair(heightAt(look.color, value), heightAt(look.opacity, value));
    });
    if (!values.integers && grid.intervals > 0) {
        clearFeetOfRamps(look, lookup, grid, result);
        keepNarrowPeaks(look, lookup, grid, result);
    }
    result.visible = findVisible(result.entries, grid);
    result.contrast = contrastOf(detail, look.window.span() / std::abs(values.mapping.slope));
    return result;
}

}  // namespace voxcast
