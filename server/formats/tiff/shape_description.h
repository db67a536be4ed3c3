#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxcast {

/// What tifffile notes of the array that it saved, the slowest axis first.
struct ShapeDescription {
    std::vector<std::int64_t> shape;
    /// A lower-case letter for each axis, which is q where the axis has no name.
    std::string axes;
    /// People pass ImageJ's spacing, interval and units without asking for ImageJ's format. These are 0 and
    /// empty where they have not.
    double spacing = 0;
    std::string unit;
    double interval = 0;
    std::string timeUnit;
};

/// Returns nothing unless tifffile wrote `description`.
std::optional<ShapeDescription> parseShapeDescription(std::string_view description);

}  // namespace voxcast
