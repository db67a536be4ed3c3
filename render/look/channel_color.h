#pragma once

#include "render/volume/volume_reader.h"

namespace voxcast {

/// Returns the file's colour for a channel, or else a colour that differs from the neighbouring channels'.
glm::dvec3 channelColor(const VolumeHeader& header, int channel);

}  // namespace voxcast
