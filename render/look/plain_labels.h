#pragma once

#include "render/volume/lattice.h"

namespace voxcast {

/// Whether the values are plainly the ids of regions, rather than measurements.
bool holdsPlainLabels(const Lattice& lattice);

}  // namespace voxcast
