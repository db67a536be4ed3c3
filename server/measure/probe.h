#pragma once

#include <optional>
#include <vector>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// The physical values of the voxel nearest to `world`, one a channel, read from the source. Each is
/// empty outside the volume or where it is not finite. Throws if there is no such time point.
std::vector<std::optional<double>> probe(const VolumeReader& reader, const glm::dvec3& world, int time);

}  // namespace voxcast
