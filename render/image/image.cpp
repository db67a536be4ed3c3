#include "render/image/image.h"

#include <cmath>

#include "render/base/error.h"

namespace voxcast {

double psnr(const Image& a, const Image& b) {
    if (a.width() != b.width() || a.height() != b.height() || a.channels() != b.channels()) {
        fail(ErrorKind::Internal, "an image of {}x{}x{} cannot be compared with one of {}x{}x{}", a.width(),
             a.height(), a.channels(), b.width(), b.height(), b.channels());
    }
    double squares = 0;
    for (std::size_t i = 0; i < a.bytes().size(); ++i) {
        const int difference = a.bytes()[i] - b.bytes()[i];
        squares += difference * difference;
    }
    return 10 * std::log10(255.0 * 255.0 * static_cast<double>(a.bytes().size()) / squares);
}

}  // namespace voxcast
