#include "render/figure/ticks.h"

#include <algorithm>
#include <cmath>

#include "render/figure/font.h"
#include "render/figure/wording.h"

namespace voxcast {
namespace {

/// A value that misses the end of a bar by this share of a step, through rounding, still gets its tick.
constexpr double kTickSlack = 1e-6;

/// Tells whether labels have room beside each other.
struct TickSpacing {
    const Window& range;
    double room;

    [[nodiscard]] bool suits(std::vector<Tick> ticks) const {
        constexpr double kGap = 0.7;
        std::erase_if(ticks, [](const Tick& tick) { return tick.label.empty(); });
        const auto touch = [&](const Tick& left, const Tick& right) {
            const double apart = (range.fractionOf(right.value) - range.fractionOf(left.value)) * room;
            return apart < (font::shape(left.label).width + font::shape(right.label).width) / 2 + kGap;
        };
        return ticks.size() >= 2 && std::ranges::adjacent_find(ticks, touch) == ticks.end();
    }
};

/// Returns each multiple of `step` from `low` to `high`, which must be a modest number of steps apart.
std::vector<double> multiplesOf(double step, double low, double high) {
    const double first = std::ceil(low / step - kTickSlack);
    const int count = static_cast<int>(std::floor(high / step + kTickSlack) - first) + 1;
    std::vector<double> multiples(std::max(count, 0));
    for (int i = 0; i < count; ++i) multiples[i] = (first + i) * step;
    return multiples;
}

/// Labels every `stride`th decade, and marks those between unless they would run together.
std::vector<Tick> decadeTicks(const Window& range, int stride) {
    constexpr std::size_t kMostMarked = 30;
    const std::vector<double> decades = multiplesOf(1, std::log10(range.low), std::log10(range.high));
    const bool plain = range.low > 0.005 && range.high < 5000;
    std::vector<Tick> ticks;
    for (const double decade : decades) {
        const int exponent = static_cast<int>(decade);
        const double value = std::pow(10.0, exponent);
        if (exponent % stride == 0) {
            ticks.push_back({value, plain ? wording::number(value) : wording::powerOfTen(exponent)});
        } else if (decades.size() <= kMostMarked) {
            ticks.push_back({value});
        }
    }
    return ticks;
}

/// Returns the power of ten that is taken out of an even scale's labels, to keep them short.
int commonExponent(const Window& range) {
    const double exponent = std::floor(std::log10(std::max(std::abs(range.low), std::abs(range.high))));
    return exponent >= 5 || exponent < -2 ? static_cast<int>(exponent) : 0;
}

Ticks evenTicks(const Window& range, double step) {
    Ticks even{.exponent = commonExponent(range)};
    const double factor = std::pow(10.0, even.exponent);
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step / factor) + kTickSlack)));
    for (const double value : multiplesOf(step, range.low, range.high))
        even.ticks.push_back({value, wording::fixed(value / factor, value == 0 ? 0 : decimals)});
    return even;
}

/// The ends get as many digits as tell them apart.
std::vector<Tick> endTicks(const Window& range) {
    const double largest = std::max(std::abs(range.low), std::abs(range.high));
    const int digits = 3 + std::max(0, static_cast<int>(std::log10(largest / range.span())));
    return {{range.low, wording::number(range.low, digits)},
            {range.high, wording::number(range.high, digits)}};
}

Ticks roundTicks(const TickSpacing& spacing) {
    const Window& range = spacing.range;
    if (range.scale == Scale::Log) {
        for (const int stride : {1, 2, 3, 4, 5, 10, 20, 50, 100, 200}) {
            if (std::vector<Tick> ticks = decadeTicks(range, stride); spacing.suits(ticks))
                return {std::move(ticks)};
        }
    }
    for (const double parts : {4.0, 2.0, 1.0}) {
        if (Ticks even = evenTicks(range, roundNumberUpTo(range.span() / parts)); spacing.suits(even.ticks))
            return even;
    }
    return {endTicks(range)};
}

/// The limits of a thresholded map say more than round numbers do.
std::vector<Tick> thresholdTicks(const Window& range, double threshold) {
    std::vector<Tick> ticks = endTicks(range);
    for (const double value : {-threshold, threshold}) {
        if (value > range.low && value < range.high)
            ticks.insert(ticks.end() - 1, {value, wording::number(value, 3)});
    }
    return ticks;
}

}  // namespace

double roundNumberUpTo(double limit) {
    const double power = std::pow(10.0, std::floor(std::log10(limit)));
    for (const double factor : {5.0, 2.0}) {
        if (factor * power <= limit * (1 + 1e-12)) return factor * power;
    }
    return power;
}

Ticks ticksFor(const Window& range, double threshold, double room) {
    if (!std::isnormal(range.span()) || !(range.fractionOf(range.high) > 0)) return {};
    const TickSpacing spacing{range, room};
    if (threshold > 0 && range.scale == Scale::Linear) {
        if (std::vector<Tick> ticks = thresholdTicks(range, threshold);
            ticks.size() > 2 && spacing.suits(ticks))
            return {std::move(ticks)};
    }
    return roundTicks(spacing);
}

}  // namespace voxcast
