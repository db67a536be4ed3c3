#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <glm/vec3.hpp>

namespace voxcast {

/// What ImageJ writes into the description of a stack. A count is 1 where it is not given, and 0 where it is
/// not a number.
struct ImageJDescription {
    std::optional<std::int64_t> images;
    std::int64_t channels = 1;
    std::int64_t slices = 1;
    std::int64_t frames = 1;
    /// The letters c, z and t, the fastest axis first.
    std::string order = "czt";
    /// The distance between planes, or 0 where it is not given.
    double spacing = 0;
    /// The units of x, y and z. The last two are empty where they are the same as the first.
    std::array<std::string, 3> units;
    /// The voxel that lies at the world's origin.
    glm::dvec3 origin{0};
    /// The time between frames in `timeUnit`, or 0 where it is not given.
    double interval = 0;
    std::string timeUnit;
    /// ImageJ's number for the function that calibrates the values, and that function's coefficients.
    std::optional<std::int64_t> function;
    std::vector<double> coefficients;
    /// Whether calibrated values below zero become zero.
    bool zeroClip = false;
    std::string valueUnit;
    /// The stored values that are shown darkest and brightest. Both are 0 where they are not given.
    std::array<double, 2> displayRange{};
};

/// Returns nothing unless ImageJ wrote `description`.
std::optional<ImageJDescription> parseImageJDescription(std::string_view description);

}  // namespace voxcast
