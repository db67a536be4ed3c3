#include "formats/tiff/quantities.h"

#include <algorithm>
#include <cmath>

#include "formats/io/text.h"

namespace voxcast {

std::optional<double> inSeconds(double duration, std::string_view unit) {
    constexpr std::array<text::Spellings<double>, 8> kSecondsPer = {{
        {1e-12, "ps picosecond picoseconds"},
        {1e-9, "ns nsec nanosecond nanoseconds"},
        {1e-6, "us usec microsecond microseconds"},
        {1e-3, "ms msec millisecond milliseconds"},
        {1, "s sec secs second seconds"},
        {60, "m min mins minute minutes"},
        {3600, "h hr hrs hour hours"},
        {86400, "d day days"},
    }};
    if (text::trim(unit).empty()) return duration;
    // A key has only ASCII letters, so a micro sign would be lost.
    const bool micro = unit.starts_with("\u00b5") || unit.starts_with("\u03bc") || unit.starts_with('\xb5');
    const std::optional<double> seconds =
        text::meaningOf((micro ? "u" : "") + std::string(unit), kSecondsPer);
    return seconds ? std::optional(duration * *seconds) : std::nullopt;
}

std::optional<std::array<double, 2>> windowBetween(double first, double second) {
    if (!std::isfinite(first) || !std::isfinite(second) || first == second) return std::nullopt;
    return std::array{std::min(first, second), std::max(first, second)};
}

}  // namespace voxcast
