#pragma once

#include "cli/bench/client.h"
#include "render/image/image.h"

namespace voxcast::bench {

/// Resizes an image bilinearly between pixel centres, as a browser does.
Image stretched(const Image& image, int width, int height);

/// Reports the PSNR of the frames against the same views without skipping, and of adaptive frames against the
/// full ones. It stops early once it has taken `seconds`.
Json compareFrames(const Route& route, const Json& view, const std::vector<KeptFrame>& frames,
                   double seconds);

}  // namespace voxcast::bench
