#pragma once

#include <string>
#include <vector>

#include "formats/nifti/nifti_header.h"

namespace voxcast {

/// Returns the matrix from indices to LPS millimetres: by the sform, or else the qform, or else pixdim. Warns
/// of every doubt.
glm::dmat4 niftiIndexToWorld(const NiftiHeader& nifti, std::vector<std::string>& warnings);

}  // namespace voxcast
