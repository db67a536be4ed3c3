#pragma once

#include "render/backend/gl/objects.h"
#include "render/image/image.h"

namespace voxcast {

/// Rasterises the RGBA pixels in `pixels` as a textured triangle, off screen, and reads back the RGB.
Image drawPixelBuffer(const GlBuffer& pixels, int width, int height);

}  // namespace voxcast
