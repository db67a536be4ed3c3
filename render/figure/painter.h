#pragma once

#include <array>

#include "render/figure/marks.h"
#include "render/image/image.h"

namespace voxcast {

/// Paints a drawing over `image`, which holds the rows from `firstRow` on of a frame of `frameSize`. A pixel
/// comes out the same whichever rows are painted with it. The thread's cancellation stops it.
void paint(const Drawing& drawing, const std::array<int, 2>& frameSize, int firstRow, Image& image);

}  // namespace voxcast
