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

std::vector<Check> checksFor(const BackendOptions& options) {
    std::vector<Check> checks;
    if (options.backend != BackendChoice::Cpu) checks = cudaChecksFor(options);
    checks.push_back({"turbojpeg", [] { return verifyJpeg(encodeJpeg(encoderTestImage(), 85)); },
                      "Reinstall libjpeg-turbo (the package libturbojpeg0 or libturbojpeg)."});
    checks.push_back({"png", checkPng, "Reinstall libspng and zlib (the packages libspng0 and zlib1g)."});
    return checks;
}

}  // namespace voxcast
