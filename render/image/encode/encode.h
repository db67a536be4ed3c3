#pragma once

#include "render/image/image.h"

// The encoders that run on the processor. Any thread may call them.
namespace voxcast {

/// Baseline, at 4:2:0, from RGB.
EncodedImage encodeJpeg(const Image& image, int quality);
EncodedImage encodePng(const Image& image);
/// Binary, from RGB.
EncodedImage encodePpm(const Image& image);

EncodedImage encode(const Image& image, ImageFormat format, int quality);

/// For checking what an encoder made; both give RGB.
Image decodeJpeg(const EncodedImage& jpeg);
Image decodePng(const EncodedImage& png);

}  // namespace voxcast
