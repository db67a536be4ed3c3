#include "render/backend/check.h"

#include <cmath>

#include "render/base/error.h"
#include "render/image/encode/encode.h"

namespace voxcast {

Image encoderTestImage() {
    // Neither side is a multiple of a JPEG block.
    Image image(403, 301, 3);
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            std::uint8_t* pixel = image.pixel(x, y);
            pixel[0] = static_cast<std::uint8_t>(255 * x / image.width());
            pixel[1] = static_cast<std::uint8_t>(255 * y / image.height());
            pixel[2] = static_cast<std::uint8_t>(128 + 100 * std::cos(std::hypot(x - 120, y - 100) / 12));
        }
    }
    return image;
}

Finding verifyJpeg(const EncodedImage& jpeg) {
    constexpr double kLeastDecibels = 35;
    Image decoded = decodeJpeg(jpeg);
    const double decibels = psnr(encoderTestImage(), decoded);
    if (decibels < kLeastDecibels) {
        fail(ErrorKind::Device, "the decoded JPEG is wrong ({:.1f} dB, and {} are needed)", decibels,
             kLeastDecibels);
    }
    return {fmt::format("{} bytes decode to within {:.1f} dB", jpeg.size(), decibels), std::move(decoded)};
}

}  // namespace voxcast
