#include "render/backend/diagnostics.h"

#include <cmath>

#include "render/backend/cuda/cuda_checks.h"
#include "render/base/error.h"
#include "render/image/encode/encode.h"

namespace voxcast {
namespace {

Finding checkPng() {
    const Image original = encoderTestImage();
    const EncodedImage png = encodePng(original);
    Image decoded = decodePng(png);
    if (std::isfinite(psnr(original, decoded))) fail(ErrorKind::Internal, "the decoded PNG differs");
    return {fmt::format("{} bytes decode to the same picture", png.size()), std::move(decoded)};
}

}  // namespace

Image encoderTestImage() {
    // Neither side is a multiple of a JPEG block.
    Image picture(403, 301, 3);
    for (int y = 0; y < picture.height(); ++y) {
        for (int x = 0; x < picture.width(); ++x) {
            std::uint8_t* pixel = picture.pixel(x, y);
            pixel[0] = static_cast<std::uint8_t>(255 * x / picture.width());
            pixel[1] = static_cast<std::uint8_t>(255 * y / picture.height());
            pixel[2] = static_cast<std::uint8_t>(128 + 100 * std::cos(std::hypot(x - 120, y - 100) / 12));
        }
    }
    return picture;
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

std::vector<Check> checksFor(const BackendOptions& options) {
    std::vector<Check> checks;
    if (options.backend != BackendChoice::Cpu) checks = cudaChecksFor(options);
    checks.push_back({"turbojpeg", [] { return verifyJpeg(encodeJpeg(encoderTestImage(), 85)); },
                      "Reinstall libjpeg-turbo (the package libturbojpeg0 or libturbojpeg)."});
    checks.push_back({"png", checkPng, "Reinstall libspng and zlib (the packages libspng0 and zlib1g)."});
    return checks;
}

}  // namespace voxcast
