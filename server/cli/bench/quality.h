#pragma once

#include "cli/bench/client.h"
#include "render/image/image.h"

namespace voxcast::bench {

/// Bilinearly, between pixel centres, as a browser does.
Image stretched(const Image& image, int width, int height);

/// The PSNR of received frames against the same views without skipping, and of adaptive ones against the
/// full frames. It stops early once it has taken `seconds`.
Json compareFrames(const Route& route, const Json& view, const std::vector<KeptFrame>& frames,
                   double seconds);

}  // namespace voxcast::bench
