#include <turbojpeg.h>

#include "render/base/error.h"
#include "render/image/encode/encode.h"

namespace voxcast {
namespace {

using Handle = std::unique_ptr<void, decltype(&tjDestroy)>;

void check(bool succeeded, const Handle& handle) {
    if (!succeeded) fail(ErrorKind::Internal, "libjpeg-turbo: {}", tjGetErrorStr2(handle.get()));
}

}  // namespace

EncodedImage encodeJpeg(const Image& image, int quality) {
    thread_local const Handle handle(tjInitCompress(), tjDestroy);
    check(handle != nullptr, handle);
    unsigned long size = tjBufSize(image.width(), image.height(), TJSAMP_420);
    // The buffer is sized for the worst case, but only the pages that are written take memory.
    const auto buffer = std::make_unique_for_overwrite<unsigned char[]>(size);
    unsigned char* jpeg = buffer.get();
    check(tjCompress2(handle.get(), image.bytes().data(), image.width(), 0, image.height(), TJPF_RGB, &jpeg,
                      &size, TJSAMP_420, quality, TJFLAG_NOREALLOC) == 0,
          handle);
    return {reinterpret_cast<const char*>(jpeg), size};
}

Image decodeJpeg(const EncodedImage& jpeg) {
    const Handle handle(tjInitDecompress(), tjDestroy);
    check(handle != nullptr, handle);
    const auto* bytes = reinterpret_cast<const unsigned char*>(jpeg.data());
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colorSpace = 0;
    check(tjDecompressHeader3(handle.get(), bytes, jpeg.size(), &width, &height, &subsampling, &colorSpace) ==
              0,
          handle);
    Image image(width, height, 3);
    check(tjDecompress2(handle.get(), bytes, jpeg.size(), image.bytes().data(), width, 0, height, TJPF_RGB,
                        0) == 0,
          handle);
    return image;
}

}  // namespace voxcast
