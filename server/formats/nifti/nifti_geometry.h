#pragma once

#include <string>
#include <vector>

#include "formats/nifti/nifti_header.h"
#include "formats/nifti/spm_matrix.h"

namespace voxcast {

/// Returns the matrix from indices to LPS millimetres: by SPM's matrix, or else the sform, or else the qform,
/// or else pixdim. Warns of every doubt.
glm::dmat4 niftiIndexToWorld(const NiftiHeader& nifti, const std::optional<SpmMatrix>& spm,
                             std::vector<std::string>& warnings);

}  // namespace voxcast
