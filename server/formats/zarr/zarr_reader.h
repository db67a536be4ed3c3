#pragma once

#include <memory>
#include <vector>

#include "formats/zarr/chunk_store.h"
#include "formats/zarr/zarr_geometry.h"

namespace voxcast::zarr {

/// Makes the reader of a volume. `levels` has an array for each level in the header.
std::unique_ptr<VolumeReader> makeReader(Source source, VolumeHeader header, std::vector<Array> levels,
                                         const AxisMap& map, std::vector<PinnedFile> metadataFiles);

}  // namespace voxcast::zarr
