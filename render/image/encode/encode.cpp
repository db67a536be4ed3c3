#include "render/image/encode/encode.h"

#include <fmt/core.h>

namespace voxcast {

EncodedImage encodePpm(const Image& image) {
    EncodedImage ppm = fmt::format("P6\n{} {}\n255\n", image.width(), image.height());
    ppm.append(reinterpret_cast<const char*>(image.bytes().data()), image.bytes().size());
    return ppm;
}

EncodedImage encode(const Image& image, ImageFormat format, int quality) {
    if (format == ImageFormat::Jpeg) return encodeJpeg(image, quality);
    return format == ImageFormat::Png ? encodePng(image) : encodePpm(image);
}

}  // namespace voxcast
