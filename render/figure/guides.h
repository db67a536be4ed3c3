#pragma once

#include "render/figure/sheet.h"
#include "render/view/overlay_layout.h"

namespace voxcast {

/// Draws those of the scale bar, the time and the orientation that the layout has a place for.
void addGuides(const ResolvedView& view, const OverlayLayout& layout, Sheet& sheet);

}  // namespace voxcast
