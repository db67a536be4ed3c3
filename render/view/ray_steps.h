#pragma once

#include "render/view/resolved_view.h"

// How many steps a view's rays take, and what those cost.
namespace voxcast {

/// Sets the view's step and what follows from it, for the level that its layers are at. The default grows
/// to fit the limits on samples; for a step that was given and passes one, it throws.
void resolveStep(ResolvedView& view);

}  // namespace voxcast
