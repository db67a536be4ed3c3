#pragma once

#include <functional>
#include <optional>

#include "render/volume/histogram.h"
#include "render/volume/volume_reader.h"

// The one rule for what is a CT, and for where its water lies.
namespace voxcast {

/// Counts a volume's physical values, without padding. Those beyond `low` and `high` count as these.
using CountValues = std::function<void(Histogram& histogram, double low, double high)>;

/// Returns the value that water has in a volume, or nothing if that is no CT. Water is at 0,
/// except in the files of scanners that store Hounsfield units plus 1024 and do not say so.
std::optional<double> waterOf(const VolumeHeader& header, const CountValues& count);

/// Whether waterOf() can be other than 0 for a volume with this header.
bool mayBeShiftedCt(const VolumeHeader& header);

}  // namespace voxcast
