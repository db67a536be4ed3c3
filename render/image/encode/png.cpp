#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <spng.h>

#include <algorithm>
#include <vector>

#include "render/base/cancellation.h"
#include "render/base/error.h"
#include "render/image/encode/encode.h"

namespace voxcast {
namespace {

void check(int status) {
    if (status != SPNG_OK) fail(ErrorKind::Internal, "libspng: {}", spng_strerror(status));
}

void appendBigEndian(std::string& bytes, std::uint32_t value) {
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(value >> shift);
}

void appendChunk(EncodedImage& png, std::string_view type, std::string_view data) {
    appendBigEndian(png, static_cast<std::uint32_t>(data.size()));
    const std::size_t start = png.size();
    png.append(type).append(data);
    appendBigEndian(
        png, crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(&png[start]), png.size() - start));
}

std::string headerOf(const Image& image) {
    std::string header;
    appendBigEndian(header, image.width());
    appendBigEndian(header, image.height());
    const char colorType =
        image.channels() == 4 ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA : SPNG_COLOR_TYPE_TRUECOLOR;
    return header.append({8, colorType, 0, 0, 0});
}

/// Speed matters more than size, so every row gets the same cheap filter: its difference from the row above.
void filterRow(const Image& image, int y, std::span<std::uint8_t> filtered) {
    filtered[0] = SPNG_FILTER_UP;
    const std::uint8_t* row = image.pixel(0, y);
    if (y == 0) {
        std::copy_n(row, image.rowBytes(), &filtered[1]);
    } else {
        std::transform(row, row + image.rowBytes(), image.pixel(0, y - 1), &filtered[1],
                       std::minus<std::uint8_t>());
    }
}

}  // namespace

// The chunks are written here because libspng can compress only with zlib, which takes several times as long
// as ISA-L.
EncodedImage encodePng(const Image& image) {
    constexpr std::size_t kStripBytes = 1 << 18;
    const std::size_t rowBytes = image.rowBytes() + 1;
    const int stripRows = std::clamp(static_cast<int>(kStripBytes / rowBytes), 1, image.height());
    std::vector<std::uint8_t> filtered(rowBytes * stripRows);
    std::vector<std::uint8_t> workspace(ISAL_DEF_LVL2_DEFAULT);
    std::string packed(kStripBytes, '\0');

    const auto stream = std::make_unique<isal_zstream>();
    isal_deflate_init(stream.get());
    stream->level = 2;
    stream->level_buf = workspace.data();
    stream->level_buf_size = static_cast<std::uint32_t>(workspace.size());
    stream->gzip_flag = IGZIP_ZLIB;

    EncodedImage png = "\x89PNG\r\n\x1a\n";
    appendChunk(png, "IHDR", headerOf(image));
    for (int y = 0; stream->internal_state.state != ZSTATE_END;) {
        stopIfUnwanted();
        if (stream->avail_in == 0) {
            std::size_t bytes = 0;
            for (; y < image.height() && bytes < filtered.size(); ++y, bytes += rowBytes) {
                filterRow(image, y, std::span(filtered).subspan(bytes, rowBytes));
            }
            stream->next_in = filtered.data();
            stream->avail_in = static_cast<std::uint32_t>(bytes);
            stream->end_of_stream = y == image.height() ? 1 : 0;
        }
        stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
        stream->avail_out = kStripBytes;
        if (const int status = isal_deflate(stream.get()); status != COMP_OK) {
            fail(ErrorKind::Internal, "ISA-L could not compress a PNG (error {})", status);
        }
        const std::size_t bytes = kStripBytes - stream->avail_out;
        if (bytes > 0) appendChunk(png, "IDAT", {packed.data(), bytes});
    }
    appendChunk(png, "IEND", "");
    return png;
}

Image decodePng(const EncodedImage& png) {
    const std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context(spng_ctx_new(0), spng_ctx_free);
    if (!context) throw std::bad_alloc();
    check(spng_set_png_buffer(context.get(), png.data(), png.size()));
    spng_ihdr header{};
    check(spng_get_ihdr(context.get(), &header));
    Image image(static_cast<int>(header.width), static_cast<int>(header.height), 3);
    check(spng_decode_image(context.get(), image.bytes().data(), image.bytes().size(), SPNG_FMT_RGB8, 0));
    return image;
}

}  // namespace voxcast
