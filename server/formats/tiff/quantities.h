#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace voxcast {

/// Returns `duration` in seconds, or nothing if `unit` is no unit of time. An empty unit is the second.
std::optional<double> inSeconds(double duration, std::string_view unit);

/// Returns the window between two values in either order, or nothing if they are equal or not finite.
std::optional<std::array<double, 2>> windowBetween(double first, double second);

}  // namespace voxcast
