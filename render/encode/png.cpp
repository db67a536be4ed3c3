#include <spng.h>

#include <cstdlib>

#include "render/encode/encode.h"
#include "render/error.h"

namespace voxcast {
namespace {

using Context = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

Context makeContext(int flags) {
    Context context(spng_ctx_new(flags), spng_ctx_free);
    if (!context) throw std::bad_alloc();
    return context;
}

void check(int status) {
    if (status != SPNG_OK) fail(ErrorKind::Internal, "libspng: {}", spng_strerror(status));
}

}  // namespace

EncodedImage encodePng(const Image& image) {
    const Context context = makeContext(SPNG_CTX_ENCODER);
    spng_ihdr header{.width = static_cast<std::uint32_t>(image.width()),
                     .height = static_cast<std::uint32_t>(image.height()),
                     .bit_depth = 8,
                     .color_type = image.channels() == 4 ? std::uint8_t{SPNG_COLOR_TYPE_TRUECOLOR_ALPHA}
                                                         : std::uint8_t{SPNG_COLOR_TYPE_TRUECOLOR}};
    check(spng_set_ihdr(context.get(), &header));
    check(spng_set_option(context.get(), SPNG_ENCODE_TO_BUFFER, 1));
    // A viewer is waiting: one cheap filter and light compression.
    check(spng_set_option(context.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP));
    check(spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, 2));
    check(spng_encode_image(context.get(), image.bytes().data(), image.bytes().size(), SPNG_FMT_PNG,
                            SPNG_ENCODE_FINALIZE));
    std::size_t size = 0;
    int status = SPNG_OK;
    const std::unique_ptr<void, decltype(&std::free)> png(spng_get_png_buffer(context.get(), &size, &status),
                                                          std::free);
    check(status);
    return {static_cast<const char*>(png.get()), size};
}

Image decodePng(const EncodedImage& png) {
    const Context context = makeContext(0);
    check(spng_set_png_buffer(context.get(), png.data(), png.size()));
    spng_ihdr header{};
    check(spng_get_ihdr(context.get(), &header));
    Image image(static_cast<int>(header.width), static_cast<int>(header.height), 3);
    check(spng_decode_image(context.get(), image.bytes().data(), image.bytes().size(), SPNG_FMT_RGB8, 0));
    return image;
}

}  // namespace voxcast
