#pragma once

#include <optional>

#include "render/volume/volume_reader.h"

// The one rule for what is a CT, and for where its water lies.
namespace voxcast {

class Survey;

/// Returns the value that water has in the surveyed volume, or nothing if that is no CT. Water is at 0,
/// except in the files of scanners that store Hounsfield units plus 1024 and do not say so.
std::optional<double> waterOf(const Survey& survey);

/// Whether waterOf() can be other than 0 for a volume with this header.
bool mayBeShiftedCt(const VolumeHeader& header);

}  // namespace voxcast
