#pragma once

#include <memory>

#include "formats/storage/source.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// Returns the volume that `stored` holds with x and z exchanged. Its grid is that of a bare array.
std::unique_ptr<VolumeReader> transposed(Source source, std::unique_ptr<VolumeReader> stored);

}  // namespace voxcast
