#pragma once

#include "render/look/complete_look.h"

namespace voxcast {

/// Returns the view as its voxels would have it: with plain labels as label maps, and with its camera fitted
/// to the content if it asks for that.
ResolvedView settleView(ResolvedView view, std::span<const SummaryPtr> summaries);

}  // namespace voxcast
