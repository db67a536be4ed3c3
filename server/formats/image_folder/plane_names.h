#pragma once

#include <string>
#include <vector>

#include "formats/block/voxel_block.h"

namespace voxcast {

/// One plane of a sequence.
struct SequencePlane {
    /// An index into PlaneSequence::names.
    std::size_t file = 0;
    /// Whether the plane's own file is missing, so that this is the nearest one.
    bool standsIn = false;
};

/// Files whose names say that they are the planes of one volume.
struct PlaneSequence {
    /// The files' name, with N for the numbers that count through them: "mask_N.png".
    std::string pattern;
    std::vector<std::string> names;
    /// The planes, in the order that `axes` give.
    std::vector<SequencePlane> planes;
    /// What the planes count through, the fastest axis first.
    std::vector<Axis> axes;
    /// How much a whole slice number grows from one plane to the next. It is 1 for decimals.
    std::int64_t step = 1;
    std::vector<std::string> warnings;
};

/// Finds the sequences among the names of a folder's files. Each has at least two TIFF or PNG files.
std::vector<PlaneSequence> findPlaneSequences(const std::vector<std::string>& names);

}  // namespace voxcast
