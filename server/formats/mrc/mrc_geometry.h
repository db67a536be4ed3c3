#pragma once

#include "formats/mrc/mrc_header.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// Returns the matrix from columns, rows and sections to the cell's Cartesian axes. Sets the unit and
/// warnings in `header`.
glm::dmat4 mrcIndexToWorld(const MrcHeader& mrc, VolumeHeader& header);

}  // namespace voxcast
