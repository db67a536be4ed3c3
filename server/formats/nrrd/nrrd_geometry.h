#pragma once

#include <vector>

#include "formats/block/voxel_block.h"
#include "formats/nrrd/nrrd_header.h"

namespace voxcast {

struct NrrdGeometry {
    std::vector<Axis> axes;
    glm::dmat4 indexToWorld{1.0};
};

/// Decides what each axis is and where the voxels lie. Sets the unit, the space, the times, the channel
/// labels and warnings in `header`.
NrrdGeometry nrrdGeometry(const NrrdHeader& nrrd, VolumeHeader& header);

}  // namespace voxcast
