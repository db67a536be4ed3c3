#pragma once

#include <optional>
#include <string>
#include <vector>

#include <glm/vec3.hpp>

#include "formats/image_folder/plane_names.h"

namespace voxcast {

/// The size of a voxel, as an instrument has written it into a text file beside the slices.
struct SideFile {
    PinnedFile file;
    /// A side is 0 where it is not given.
    glm::dvec3 voxelSize{0};
    std::string unit;
    /// The width of the slices that the file describes, if it says.
    std::optional<double> width;
};

/// Returns whether a file of this name, in a folder of slices, could be their side file.
bool isNamedAsSideFile(const std::string& name);

/// Finds the side file of a sequence in `folder`. There is none, with a warning, if several disagree.
std::optional<SideFile> findSideFile(const Candidate& folder, const PlaneSequence& sequence,
                                     std::vector<std::string>& warnings);

}  // namespace voxcast
