#include "formats/tiff/quantities.h"

#include <algorithm>
#include <cmath>

#include "formats/io/text.h"
#include "formats/reader/time_axis.h"

namespace voxcast {

std::optional<double> inSeconds(double duration, std::string_view unit) {
    const std::vector<double> seconds =
        time_axis::inSeconds({duration}, text::trim(unit).empty() ? "s" : unit);
    return seconds.empty() ? std::nullopt : std::optional(seconds.front());
}

std::optional<std::array<double, 2>> windowBetween(double first, double second) {
    if (!std::isfinite(first) || !std::isfinite(second) || first == second) return std::nullopt;
    return std::array{std::min(first, second), std::max(first, second)};
}

}  // namespace voxcast
