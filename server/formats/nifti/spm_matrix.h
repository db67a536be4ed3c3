#pragma once

#include <optional>
#include <string_view>

#include <glm/mat4x4.hpp>

#include "formats/storage/source.h"

namespace voxcast {

/// The position that SPM keeps in a MATLAB file beside an Analyze image.
struct SpmMatrix {
    /// Takes an index, counted from 0, to RAS millimetres.
    glm::dmat4 indexToRas{1.0};
    /// Whether the file says which side is left. SPM99 left that to a setting of each site.
    bool handed = false;
};

/// Reads a MAT file of version 4 to 7. Returns nothing for other content, such as the text that FSL also
/// names .mat, and throws if the file is damaged.
std::optional<SpmMatrix> parseSpmMatrix(const Source& source, std::string_view content);

}  // namespace voxcast
