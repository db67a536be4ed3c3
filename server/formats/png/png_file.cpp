#include "formats/png/png_file.h"

#include <spng.h>

#include <algorithm>
#include <utility>

#include "formats/io/byte_stream.h"
#include "formats/io/decompress.h"
#include "formats/reader/format.h"

namespace voxcast {
namespace {

/// Reads a PNG file through libspng, as an image file of one page.
class PngFile final : public ImageFile {
public:
    explicit PngFile(const InputFile& file) : file_(file) { start(); }

    PixelLayout select(const PagePlace& /*place*/) override { return layout_; }

    void decode(const PageWindow& window, std::byte* planes) override {
        // A libspng context decodes only once, so a second decoding starts a new one.
        if (std::exchange(decoded_, true)) start();
        std::size_t length = 0;
        check(spng_decoded_image_size(context_.get(), format_, &length));
        const auto pixels = std::make_unique_for_overwrite<std::byte[]>(length);
        check(spng_decode_image(context_.get(), pixels.get(), length, format_, 0));
        check(spng_decode_chunks(context_.get()));

        const std::size_t valueBytes = byteSize(layout_.type);
        const std::size_t pixelBytes = length / layout_.height / layout_.width;
        for (int sample = window.firstSample; sample < window.firstSample + window.samples; ++sample) {
            for (std::int64_t y = window.y; y < window.y + window.height; ++y) {
                const std::byte* from =
                    pixels.get() + (y * layout_.width + window.x) * pixelBytes + sample * valueBytes;
                if (pixelBytes == valueBytes) {
                    planes = std::copy_n(from, window.width * valueBytes, planes);
                    continue;
                }
                for (std::int64_t x = 0; x < window.width; ++x) {
                    for (std::size_t byte = 0; byte < valueBytes; ++byte)
                        *planes++ = from[x * pixelBytes + byte];
                }
            }
        }
    }

    [[nodiscard]] Resolution resolution() const override {
        spng_phys physical{};
        if (spng_get_phys(context_.get(), &physical) != 0) return {};
        return {1.0 * physical.ppu_x, 1.0 * physical.ppu_y, physical.unit_specifier == 1 ? 1000.0 : 0};
    }

    void describeLook(VolumeHeader& header) const override {
        if (layout_.samples >= 3) header.channelLabels = colorChannelLabels(layout_.samples);
    }

private:
    static int read(spng_ctx* /*context*/, void* stream, void* into, std::size_t count) {
        try {
            const std::span bytes(static_cast<std::byte*>(into), count);
            return static_cast<FileStream*>(stream)->read(bytes) == count ? 0 : SPNG_IO_EOF;
        } catch (const std::exception&) {
            return SPNG_IO_ERROR;
        }
    }

    void check(int status) const {
        if (status != 0) file_.source().reject("is truncated or corrupt ({})", spng_strerror(status));
    }

    void start() {
        constexpr std::size_t kMostMetadata = 64 << 20;
        context_.reset(spng_ctx_new(0));
        if (!context_) throw std::bad_alloc();
        check(spng_set_chunk_limits(context_.get(), kMostMetadata, kMostMetadata));
        check(spng_set_png_stream(context_.get(), read, &stream_.emplace(file_, 0)));
        spng_ihdr png{};
        check(spng_get_ihdr(context_.get(), &png));

        const bool color = (png.color_type & SPNG_COLOR_TYPE_TRUECOLOR) != 0;
        const bool alpha = (png.color_type & SPNG_COLOR_TYPE_GRAYSCALE_ALPHA) != 0;
        const bool indexed = png.color_type == SPNG_COLOR_TYPE_INDEXED;
        layout_ = {png.width, png.height, (color && !indexed ? 3 : 1) + (alpha ? 1 : 0),
                   png.bit_depth == 16 ? ScalarType::UInt16 : ScalarType::UInt8};
        if (1.0 * png.width * png.height * layout_.samples * png.bit_depth / 8 >
            static_cast<double>(decompress::kBestDeflateRatio * file_.size())) {
            file_.source().reject("is truncated: it is too short for {}", layout_.text());
        }
        // Such images are decoded to their colours. Optimisers give each plane its own palette or fewer bits,
        // so the stored values of two files cannot be compared.
        format_ = indexed || png.bit_depth < 8 ? SPNG_FMT_RGB8 : SPNG_FMT_PNG;
        if (indexed && !hasGreyPalette()) layout_.samples = 3;
    }

    [[nodiscard]] bool hasGreyPalette() const {
        spng_plte palette{};
        check(spng_get_plte(context_.get(), &palette));
        return std::all_of(
            palette.entries, palette.entries + palette.n_entries,
            [](const spng_plte_entry& entry) { return entry.red == entry.green && entry.red == entry.blue; });
    }

    const InputFile& file_;
    std::optional<FileStream> stream_;
    std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)> context_{nullptr, spng_ctx_free};
    PixelLayout layout_;
    spng_format format_ = SPNG_FMT_PNG;
    bool decoded_ = false;
};

}  // namespace

std::unique_ptr<ImageFile> openPng(const InputFile& file) {
    return std::make_unique<PngFile>(file);
}

}  // namespace voxcast
