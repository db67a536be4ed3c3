#pragma once

#include <string>
#include <vector>

#include "formats/zarr/attributes.h"
#include "formats/zarr/zarr_geometry.h"

namespace voxcast::zarr {

/// Gives an image that states no spacing the one in the OME-XML of its collection, which is all that
/// bioformats2raw wrote before OME-Zarr 0.4. Channels that have no labels get theirs from there too. `folder`
/// is the image or one of its label maps.
void applyOmeCompanion(const Source& folder, const Extents& shape, const AxisMap& map, Attributes& attributes,
                       std::vector<PinnedFile>& files, std::vector<std::string>& warnings);

}  // namespace voxcast::zarr
