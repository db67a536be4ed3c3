#pragma once

#include <memory>
#include <vector>

#include "formats/zarr/chunk_store.h"
#include "formats/zarr/zarr_geometry.h"

namespace voxcast::zarr {

/// `levels` has an array for each of the header's.
std::unique_ptr<VolumeReader> makeReader(Source source, VolumeHeader header, std::vector<Array> levels,
                                         const AxisMap& map, std::vector<PinnedFile> metadataFiles);

}  // namespace voxcast::zarr
