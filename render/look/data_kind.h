#pragma once

#include "render/look/value_summary.h"

namespace voxcast {

/// Returns what a channel's values most likely are, from what its file says and from how they are
/// distributed.
DataKind guessKind(const VolumeHeader& header, const ValueSummary& values);

/// Whether the values span so many decades that a linear scale would show only their peaks.
bool spansDecades(const ValueSummary& values);

/// Whether what stands out from the bulk of the values lies below it, as stained membranes do in a
/// micrograph.
bool hasDarkFeatures(const ValueSummary& values);

/// Returns the level of a dark background. Values below zero are only its noise.
double floorOf(const ValueSummary& values);

/// Returns the median of what stands out from such a background.
double typicalMatter(const ValueSummary& values);

}  // namespace voxcast
