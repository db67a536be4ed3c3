#pragma once

#include <span>

#include "render/figure/sheet.h"
#include "render/look/look.h"
#include "render/view/overlay_layout.h"

namespace voxcast {

/// Draws the colour bars, and the swatches of labels and isosurfaces. `looks` has one for each layer.
void addColorKeys(const ResolvedView& view, std::span<const Look> looks, const KeyLayout& layout,
                  Sheet& sheet);

}  // namespace voxcast
