#pragma once

#include <string>
#include <vector>

#include "formats/nifti/nifti_header.h"

namespace voxcast {

/// Index to LPS millimetres: by the sform, else the qform, else pixdim. Warns of every doubt.
glm::dmat4 niftiIndexToWorld(const NiftiHeader& nifti, std::vector<std::string>& warnings);

}  // namespace voxcast
