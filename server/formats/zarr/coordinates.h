#pragma once

#include <string>
#include <vector>

#include "formats/zarr/attributes.h"
#include "formats/zarr/zarr_geometry.h"

namespace voxcast::zarr {

/// The positions along each of an array's axes, which xarray keeps in arrays named after them. An axis
/// without such an array has none.
using Coordinates = std::vector<std::vector<double>>;

/// Reads the coordinates of the array at `folder` from its group, and adds their metadata to `files`. Gives
/// the axes in `attributes` the coordinates' units, and the type `time` where the unit is one of time.
Coordinates readCoordinates(const Source& folder, const Extents& shape, Attributes& attributes,
                            std::vector<PinnedFile>& files, std::vector<std::string>& warnings);

/// Places an array by its coordinates, and sets the times in `header`.
void applyCoordinates(const Coordinates& coordinates, const AxisMap& map, Attributes& attributes,
                      VolumeHeader& header);

}  // namespace voxcast::zarr
