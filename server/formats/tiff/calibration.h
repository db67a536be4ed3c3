#pragma once

#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "formats/reader/image_file.h"

namespace voxcast {

struct OmeImage;

/// Where a stack's voxels lie, along the world's axes.
struct Calibration {
    glm::dvec3 spacing{1};
    glm::dvec3 origin{0};
    std::string unit;
    /// Whether the pixels have a size but the distance between planes is made up.
    bool depthGuessed = false;
    std::vector<std::string> warnings;
};

/// Returns the calibration that the selected page's resolution tags and description give, whichever program
/// wrote the description.
Calibration calibrationOf(const Source& source, const ImageFile& image);
Calibration calibrationOf(const Resolution& resolution, const OmeImage& image);

}  // namespace voxcast
