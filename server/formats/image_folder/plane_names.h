#pragma once

#include <string>
#include <vector>

#include "formats/block/voxel_block.h"

namespace voxcast {

/// Files whose names say that they are the planes of one volume.
struct PlaneSequence {
    /// Their name with N for the numbers that count through them: "mask_N.png".
    std::string pattern;
    /// In the order of `axes`.
    std::vector<std::string> names;
    /// The fastest first.
    std::vector<Axis> axes;
    std::vector<std::string> warnings;
};

/// The sequences among the names of a folder's files, each of at least two TIFF or PNG files.
std::vector<PlaneSequence> findPlaneSequences(const std::vector<std::string>& names);

}  // namespace voxcast
