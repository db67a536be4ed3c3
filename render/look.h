#pragma once

#include "render/value_summary.h"
#include "render/view.h"
#include "render/volume_reader.h"

namespace voxcast {

/// How one layer's values are drawn. The points are at physical values.
struct Look {
    Interval window;
    std::vector<ControlPoint<double>> opacity;
    std::vector<ControlPoint<glm::dvec3>> color;
};

/// Chooses whatever `request` leaves open from the kind of scan and its histogram.
Look completeLook(const LookRequest& request, const VolumeHeader& header, int channel,
                  const ValueSummary& values);

/// The file's colour for a channel, or else one that stands out from its neighbours.
glm::dvec3 channelColor(const VolumeHeader& header, int channel);

}  // namespace voxcast
