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

    [[nodiscard]] double storedOf(double physical) const {
        constexpr double kBeyondFloats = 1e39;
        return std::clamp(mapping.stored(physical), -kBeyondFloats, kBeyondFloats);
    }

    [[nodiscard]] double toStored(double value) const { return storedOf(settings.unshifted(value, window)); }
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
            include(lookup.toStored(segment.low), lookup.toStored(segment.high));
        }
    }

    void include(double from, double to) {
        low = std::min({low, from, to});
        high = std::max({high, from, to});
        if (from != to) narrowest = std::min(narrowest, std::abs(to - from));
    }
};

Detail detailOf(const Look& look, const Lookup& lookup) {
    Detail detail;
    if (lookup.settings.scale == 0) return detail;
    const Interval visible = visibleStretch(look.opacity);
    detail.include(look.opacity, visible, lookup);
    if (look.gamma == 1) {
        detail.include(look.color, visible, lookup);
    } else {
        // The gamma moves the colours' points, and may put them anywhere in the window.
        detail.include(lookup.toStored(look.window.low), lookup.toStored(look.window.high));
        detail.include(look.color, {-HUGE_VAL, HUGE_VAL}, lookup);
    }
    if (detail.low <= detail.high && (look.gamma < 1 || look.window.scale == Scale::Log)) {
        // Such a curve is steepest at the window's low end.
        const double steepPart = std::pow(1.0 / 16, 1 / look.gamma);
        detail.include(lookup.toStored(look.window.low), lookup.toStored(look.window.at(steepPart)));
    }
    return detail;
}

/// Adds the jumps at the threshold, each with a short stretch beside it, so that the table places them
/// closely.
Detail withThreshold(Detail detail, const Look& look, const Lookup& lookup) {
    if (look.threshold == 0) return detail;
    for (const double edge : {-look.threshold, look.threshold}) {
        if (edge > 0 || look.window.scale == Scale::Linear)
            detail.include(lookup.storedOf(edge), lookup.storedOf(1.1 * edge));
    }
    return detail;
}

/// The stored values at which a table has entries. Their keys are evenly spaced.
struct Grid {
    double origin = 0;
    double entriesPerKey = 0;
    int intervals = 0;
    bool logarithmic = false;

    /// A position counts the intervals from the origin.
    [[nodiscard]] double positionOf(double stored) const {
        return ((logarithmic ? kernels::logarithmicKey(static_cast<float>(std::clamp(stored, 0.0, 1e38)))
                             : stored) -
                origin) *
               entriesPerKey;
    }

    [[nodiscard]] double storedAt(double position) const {
        const double key = position == 0 ? origin : origin + position / entriesPerKey;
        return logarithmic ? kernels::valueOfLogarithmicKey(key) : key;
    }
};

/// Returns a grid with about as many entries for each decade, over values that are all positive.
Grid logarithmicGrid(const Detail& detail, const StoredValues& values) {
    constexpr int kIntervals = 8192;
    const auto keyAt = [&](double stored) {
        const double held = std::min<double>(std::max<double>(stored, values.range.low), values.range.high);
        return double{
            kernels::logarithmicKey(std::max(static_cast<float>(held), std::numeric_limits<float>::min()))};
    };
    // A margin gives a jump at either end an entry on its outer side.
    const double low = keyAt(detail.low / 1.05);
    const double high = keyAt(detail.high * 1.05);
    return low < high ? Grid{low, kIntervals / (high - low), kIntervals, true}
                      : Grid{.origin = values.range.high};
}

Grid linearGrid(const Detail& detail, const StoredValues& values) {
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

Grid chooseGrid(const Look& look, const Detail& detail, const StoredValues& values) {
    if (values.range.low > values.range.high) return {};
    if (!(detail.low <= detail.high)) return {.origin = values.range.low};
    // Integers have an entry each, and a few octaves fit a linear grid. A curve may start at zero, and the
    // window then says where the detail is. A logarithmic grid has no entries for stored values below zero.
    const bool isWide =
        detail.low > 0 ? detail.high > 16 * detail.low : look.window.high > 16 * look.window.low;
    const bool spansOctaves =
        isWide && !values.integers && values.mapping.slope > 0 && values.mapping.intercept == 0;
    return look.window.scale == Scale::Log && spansOctaves ? logarithmicGrid(detail, values)
                                                           : linearGrid(detail, values);
}

/// Clears the entries nearest to each point of zero opacity. A background often lies exactly at the foot of a
/// ramp, and could otherwise round to a faintly opaque entry and show as fog.
void clearFeetOfRamps(const Look& look, const Lookup& lookup, const Grid& grid, TransferFunction& function) {
    constexpr double kReach = 0.51;
    for (const ControlPoint<double>& point : look.opacity) {
        if (look.opacityAt(point.value) > 0) continue;
        const double position = grid.positionOf(lookup.toStored(point.value));
        for (const double near : {std::floor(position), std::ceil(position)}) {
            if (std::abs(near - position) > kReach || near < 0 || near > grid.intervals) continue;
            function.entries[static_cast<std::size_t>(near) + 1] = {};
        }
    }
}

double contrastOf(const Look& look, const Detail& detail, const Lookup& lookup) {
    if (look.window.scale == Scale::Log) {
        // The faintest values that show must be lit too, as far as the square of a gradient stays finite.
        const double faintest =
            std::max({visibleStretch(look.opacity).low, look.window.low, look.window.high * 1e-14});
        return (detail.low <= detail.high ? faintest : std::max(look.isovalue, faintest)) /
               std::abs(lookup.mapping.slope);
    }
    const double windowSpan = look.window.span() / std::abs(lookup.mapping.slope);
    if (!(detail.low <= detail.high)) return windowSpan;
    // A lone jump is a surface, however gently the values pass through it.
    return detail.low == detail.high ? windowSpan / 100 : std::min(detail.high - detail.low, windowSpan);
}

kernels::VisibleValues findVisible(const std::vector<kernels::TransferEntry>& entries, const Grid& grid) {
    // An entry serves values up to half an interval away. The extra quarter allows for rounding.
    constexpr double kReach = 0.75;
    const auto valueAt = [&](std::size_t entry, double offset) {
        return static_cast<float>(grid.storedAt(static_cast<double>(entry) - 1 + offset));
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

Shade denser(Shade shade, const TransferSettings& settings) {
    return {shade.color, std::clamp(shade.opacity * settings.density, 0.0, 1.0)};
}

/// `shadeAt(i)` gives the Shade at the grid's point i.
template <typename ShadeAt>
TransferFunction fillTable(const Grid& grid, const TransferSettings& settings, const ShadeAt& shadeAt) {
    TransferFunction result;
    result.entries.reserve(grid.intervals + 2);
    result.entries.push_back({0, 0});
    for (int i = 0; i <= grid.intervals; ++i) {
        const auto [color, opacity] = shadeAt(i);
        const double extinction = std::min(-std::log1p(-opacity) * settings.stepRatio, kOpaqueExtinction);
        result.entries.push_back({glm::packHalf2x16(glm::vec2(color.x, color.y)),
                                  glm::packHalf2x16(glm::vec2(color.z, extinction))});
    }
    result.table = {.origin = static_cast<float>(grid.origin),
                    .fractionPerKey = static_cast<float>(grid.entriesPerKey / std::max(grid.intervals, 1)),
                    .intervals = grid.intervals,
                    .stepRatio = static_cast<float>(std::clamp(settings.stepRatio, 1e-20, 1e20))};
    result.logarithmic = grid.logarithmic;
    return result;
}

/// Preserves peaks of opacity that are too narrow for the table, by giving a peak's full height to the entry
/// that its value reads.
void keepNarrowPeaks(const Look& look, const Lookup& lookup, const Grid& grid, TransferFunction& function) {
    const auto& points = look.opacity;
    const auto positionOf = [&](std::size_t i) { return grid.positionOf(lookup.toStored(points[i].value)); };
    for (std::size_t i = 1; i + 1 < points.size(); ++i) {
        const bool peak =
            points[i].level > 0 && points[i].level >= std::max(points[i - 1].level, points[i + 1].level);
        const double nearest = std::round(positionOf(i));
        const bool clear = std::abs(lookup.settings.unshifted(points[i].value, look.window)) < look.threshold;
        if (!peak || clear || std::abs(positionOf(i + 1) - positionOf(i - 1)) > kIntervalsPerSegment ||
            nearest < 0 || nearest > grid.intervals)
            continue;
        const TransferFunction one = fillTable({}, lookup.settings, [&](int) {
            return denser({look.colorAt(points[i].value), points[i].level}, lookup.settings);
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
        return denser({color, opacity > 0 ? std::max(opacity, 1e-6) : 0}, settings);
    });
    result.visible = findVisible(result.entries, grid);
    return result;
}

}  // namespace

// Each linear result is written as a change to the value, so that the default offset and scale leave it
// exact.
double TransferSettings::shifted(double value, const Window& window) const {
    if (window.scale == Scale::Linear)
        return value + (value - window.low) * (scale - 1) - offset * scale * window.span();
    value = std::max(value, std::numeric_limits<double>::min());
    return offset == 0 && scale == 1 ? value : window.at((window.fractionOf(value) - offset) * scale);
}

double TransferSettings::unshifted(double value, const Window& window) const {
    const double divisor = scale == 0 ? 1e-60 : scale;
    if (window.scale == Scale::Linear)
        return value + ((value - window.low) * (1 - divisor) / divisor + offset * window.span());
    return offset == 0 && scale == 1 ? value : window.at(window.fractionOf(value) / divisor + offset);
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
        recipe.look.color = {{0, look.colorAt(look.isovalue)}};
        recipe.look.gamma = 1;
        recipe.look.threshold = 0;
        recipe.settings = {};
    }
    return recipe;
}

Shade shadeOf(const TableRecipe& recipe, double value) {
    const auto& [look, settings] = recipe;
    const double read = settings.shifted(value, look.window);
    return denser({look.colorAt(read), std::abs(value) < look.threshold ? 0 : look.opacityAt(read)},
                  settings);
}

TransferFunction tabulate(const TableRecipe& recipe, const StoredValues& values) {
    const auto& [look, settings] = recipe;
    if (look.labels) return tabulateLabels(*look.labels, settings, values);
    const Lookup lookup{look.window, settings, values.mapping};
    const Detail curves = detailOf(look, lookup);
    const Grid grid = chooseGrid(look, withThreshold(curves, look, lookup), values);

    TransferFunction result = fillTable(
        grid, settings, [&](int i) { return shadeOf(recipe, values.mapping.physical(grid.storedAt(i))); });
    if (!values.integers && grid.intervals > 0) {
        clearFeetOfRamps(look, lookup, grid, result);
        keepNarrowPeaks(look, lookup, grid, result);
    }
    result.visible = findVisible(result.entries, grid);
    result.contrast = contrastOf(look, curves, lookup);
    return result;
}

}  // namespace voxcast
