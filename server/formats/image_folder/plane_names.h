#pragma once

#include <string>
#include <vector>

#include "formats/block/voxel_block.h"

namespace voxcast {

/// Files whose names say that they are the planes of one volume.
struct PlaneSequence {
    /// The files' name, with N for the numbers that count through them: "mask_N.png".
    std::string pattern;
    /// The files' names, in the order that `axes` give.
    std::vector<std::string> names;
    /// What the files count through, the fastest axis first.
    std::vector<Axis> axes;
    std::vector<std::string> warnings;
};

/// Finds the sequences among the names of a folder's files. Each has at least two TIFF or PNG files.
std::vector<PlaneSequence> findPlaneSequences(const std::vector<std::string>& names);

}  // namespace voxcast
