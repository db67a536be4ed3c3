#pragma once

#include <array>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "formats/reader/image_file.h"

namespace voxcast {

struct OmeImage;

/// Where and when a stack's voxels lie.
struct Calibration {
    /// The spacing along the world's x, y and z, before any Orientation tag turns the pages.
    glm::dvec3 spacing{1};
    glm::dvec3 origin{0};
    /// The world's axis along which each of the columns, the rows and the pages count.
    std::array<int, 3> worldAxes{0, 1, 2};
    std::string unit;
    /// Whether the pixels have a size but the distance between planes is made up.
    bool depthGuessed = false;
    /// Each time point's time in seconds. Without these, `interval` is the time between two, if it is not 0.
    std::vector<double> times;
    double interval = 0;
    std::vector<std::string> warnings;
};

/// Returns the calibration that the selected page's resolution tags and description give, whichever program
/// wrote the description.
Calibration calibrationOf(const Source& source, const ImageFile& image);
Calibration calibrationOf(const Resolution& resolution, const OmeImage& image);
/// Returns the calibration for a voxel's `size` in `unit`. The resolution tags fill in for sides that are 0.
Calibration calibrationOf(const Resolution& resolution, const glm::dvec3& size, const std::string& unit);

}  // namespace voxcast
