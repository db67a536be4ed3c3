#pragma once

#include "render/image/image.h"

// The encoders that run on the CPU. Any thread may call them.
namespace voxcast {

/// Encodes an RGB image as a baseline JPEG with 4:2:0 chroma subsampling.
EncodedImage encodeJpeg(const Image& image, int quality);
EncodedImage encodePng(const Image& image);
/// Encodes an RGB image as a binary PPM.
EncodedImage encodePpm(const Image& image);

EncodedImage encode(const Image& image, ImageFormat format, int quality);

/// The decoders serve to check what an encoder made. Both return RGB.
Image decodeJpeg(const EncodedImage& jpeg);
Image decodePng(const EncodedImage& png);

}  // namespace voxcast
