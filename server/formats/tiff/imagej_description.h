#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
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
};

/// Returns nothing unless ImageJ wrote `description`.
std::optional<ImageJDescription> parseImageJDescription(std::string_view description);

/// Returns the last colour of each look-up table in ImageJ's private `metadata`, whose parts have the given
/// `lengths`.
std::vector<glm::dvec3> parseImageJColors(std::span<const std::uint8_t> metadata,
                                          std::span<const std::uint32_t> lengths, std::endian byteOrder);

}  // namespace voxcast
