#pragma once

#include <string>
#include <vector>

#include "render/volume.h"

namespace voxcast {

struct GeneratedVolume {
    std::string name;
    VolumePtr volume;
};

/// The volumes served when no path is given. Their voxels are computed when they are read.
const std::vector<GeneratedVolume>& generatedVolumes();

}  // namespace voxcast
