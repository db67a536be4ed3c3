#include "render/figure/wording.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include "render/volume/geometry.h"

namespace voxcast::wording {
namespace {

struct Unit {
    std::string_view sign;
    double size = 1;
};

/// Returns the last of `units`, which ascend, that is no larger than `amount`, or else the first.
Unit unitFor(double amount, std::span<const Unit> units) {
    const auto larger = std::ranges::upper_bound(units, amount * (1 + 1e-9), {}, &Unit::size);
    return larger == units.begin() ? units.front() : *(larger - 1);
}

/// The result's size is in the volume's own unit.
Unit unitOfLength(double length, const VolumeHeader& world) {
    constexpr Unit kMetric[] = {{"pm", 1e-9}, {"nm", 1e-6}, {"µm", 1e-3}, {"mm", 1}, {"m", 1e3}, {"km", 1e6}};
    std::string_view own = world.unit;
    if (own.empty()) own = world.lps ? "mm" : "units";
    const auto millimetres = millimetresIn(own);
    if (millimetres && length > 0 && (length < 0.1 || length >= 1e4)) {
        const Unit better = unitFor(length * *millimetres, kMetric);
        return {better.sign, better.size / *millimetres};
    }
    if (own == "um") return {"µm"};
    return {own == "angstrom" ? "Å" : own};
}

/// Returns the fewest decimals that give every time exactly, or else that tell a `step` from the next.
int decimalsFor(const std::vector<double>& times, double step, const Unit& unit) {
    constexpr int kMostDecimals = 6;
    int decimals = 0;
    for (double last = unit.size; decimals < kMostDecimals && last > step / 10; last /= 10, ++decimals) {
        const auto isExact = [&](double time) { return std::abs(std::remainder(time, last)) < last / 100; };
        if (std::ranges::all_of(times, isExact)) break;
    }
    return decimals;
}

}  // namespace

std::string fixed(double value, int decimals) {
    const std::string digits = fmt::format("{:.{}f}", std::abs(value), decimals);
    return value < 0 && digits.find_first_not_of("0.") != std::string::npos ? "−" + digits : digits;
}

std::string number(double value, int digits) {
    if (value == 0 || !std::isfinite(value)) return fixed(value, 0);
    const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-12));
    const bool plain = exponent >= -4 && exponent < std::max(6, digits);
    std::string text = plain ? fixed(value, std::max(0, digits - 1 - exponent))
                             : fixed(value / std::pow(10.0, exponent), digits - 1);
    if (text.find('.') != std::string::npos) {
        text.erase(text.find_last_not_of('0') + 1);
        if (text.ends_with('.')) text.pop_back();
    }
    return plain ? text : fmt::format("{}×{}", text, powerOfTen(exponent));
}

std::string powerOfTen(int exponent) {
    constexpr std::string_view kRaised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string text = exponent < 0 ? "10⁻" : "10";
    for (const char digit : std::to_string(std::abs(exponent))) text += kRaised[digit - '0'];
    return text;
}

std::string distance(double length, const VolumeHeader& world) {
    const Unit unit = unitOfLength(length, world);
    const double amount = length / unit.size;
    if (amount < 0.1 || amount >= 1e6) return fmt::format("{} {}", number(amount, 3), unit.sign);
    const int belowTen = amount < 1 ? 3 : 2;
    return fmt::format("{} {}", fixed(amount, amount < 10 ? belowTen : 1), unit.sign);
}

std::string roundDistance(double length, const VolumeHeader& world) {
    const Unit unit = unitOfLength(length, world);
    return fmt::format("{} {}", number(length / unit.size), unit.sign);
}

std::string time(const VolumeHeader& series, int point) {
    constexpr Unit kUnits[] = {{"fs", 1e-15}, {"ps", 1e-12}, {"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3},
                               {"s", 1},      {"min", 60},   {"h", 3600},  {"d", 86400}};
    const std::vector<double>& times = series.times;
    if (std::ssize(times) <= point) return fmt::format("{} / {}", point + 1, series.timepoints);
    double step = HUGE_VAL;
    for (std::size_t i = 1; i < times.size(); ++i) {
        if (times[i] != times[i - 1]) step = std::min(step, std::abs(times[i] - times[i - 1]));
    }
    if (step == HUGE_VAL) step = 1;
    // Tenths of a second read better than hundreds of milliseconds, but fractions of a minute do not.
    const Unit unit = unitFor(step < 1 ? step * 10 : step, kUnits);
    return fmt::format("{} {}", fixed(times[point] / unit.size, decimalsFor(times, step, unit)), unit.sign);
}

char patientLetter(int axis, bool positive) {
    return (positive ? "LPS" : "RAI")[axis];
}

std::string patientDirection(const glm::dvec3& direction) {
    // A direction gets a second letter from about 15 degrees off an axis.
    constexpr double kNotable = 0.25;
    std::array axes{0, 1, 2};
    std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return std::abs(direction[axis]); });
    std::string letters;
    for (const int axis : std::span(axes).first(2)) {
        if (std::abs(direction[axis]) > kNotable) letters += patientLetter(axis, direction[axis] > 0);
    }
    return letters;
}

}  // namespace voxcast::wording
