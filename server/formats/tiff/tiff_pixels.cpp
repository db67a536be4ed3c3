// This file decodes the strips or tiles of a TIFF page, and the values in them.

#include <tiffio.h>

#include <algorithm>
#include <cstring>

#include <glm/gtc/packing.hpp>

#include "formats/io/decompress.h"
#include "formats/reader/format.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

std::optional<ScalarType> decodedType(std::uint16_t format, int bits) {
    if (format == SAMPLEFORMAT_IEEEFP) {
        if (bits == 16 || bits == 32) return ScalarType::Float32;
        return bits == 64 ? std::optional(ScalarType::Float64) : std::nullopt;
    }
    const bool isSigned = format == SAMPLEFORMAT_INT;
    if ((!isSigned && format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) || bits < 1 || bits > 64)
        return std::nullopt;
    return scalarTypeNamed(
        fmt::format("{}int{}", isSigned ? "" : "u", std::bit_ceil(std::max(8U, 0U + bits))));
}

/// Returns the most bytes that one stored byte can decode to.
std::uint64_t bestRatio(std::uint16_t compression) {
    switch (compression) {
        case COMPRESSION_NONE: return 1;
        case COMPRESSION_PACKBITS: return 64;
        case COMPRESSION_DEFLATE:
        case COMPRESSION_ADOBE_DEFLATE: return decompress::kBestDeflateRatio;
        case COMPRESSION_LZW: return 4096;
        default: return 1 << 17;
    }
}

/// Returns the value at `index` in a row whose values are narrower than `Value`.
template <typename Value>
Value widened(const std::byte* row, std::uint64_t index, int bits) {
    if constexpr (std::is_floating_point_v<Value>) {
        std::uint16_t half = 0;
        std::memcpy(&half, row + index * sizeof(half), sizeof(half));
        return glm::unpackHalf1x16(half);
    } else {
        std::uint64_t value = 0;
        if (bits == 24) {
            // 24 bits is the only odd width that has a byte order, and libtiff has already made it this
            // machine's.
            static_assert(std::endian::native == std::endian::little);
            std::memcpy(&value, row + index * 3, 3);
        } else {
            for (std::uint64_t bit = index * bits, end = bit + bits; bit < end;) {
                const std::uint64_t left = 8 - bit % 8;
                const std::uint64_t taken = std::min(left, end - bit);
                const auto byte = std::to_integer<unsigned>(row[bit / 8]);
                value = value << taken | (byte >> (left - taken) & ((1U << taken) - 1));
                bit += taken;
            }
        }
        const std::uint64_t sign = std::is_signed_v<Value> ? std::uint64_t{1} << (bits - 1) : 0;
        return static_cast<Value>((value ^ sign) - sign);
    }
}

/// Packs every `stride`th value of `row` into `out`, from `first` on.
template <typename Value>
void unpackRow(const std::byte* row, int bits, std::int64_t first, int stride, std::int64_t count,
               std::byte* out) {
    constexpr std::size_t kBytes = sizeof(Value);
    if (bits != 8 * kBytes) {
        for (std::int64_t i = 0; i < count; ++i) {
            const auto value = widened<Value>(row, first + i * stride, bits);
            std::memcpy(out + i * kBytes, &value, kBytes);
        }
    } else if (stride == 1) {
        std::memcpy(out, row + first * kBytes, count * kBytes);
    } else {
        for (std::int64_t i = 0; i < count; ++i)
            std::memcpy(out + i * kBytes, row + (first + i * stride) * kBytes, kBytes);
    }
}

}  // namespace

template <typename Value>
Value TiffFile::field(std::uint32_t tag, Value fallback) const {
    TIFFGetField(handle_, tag, &fallback);
    return fallback;
}

PixelLayout TiffFile::select(const PagePlace& place) {
    seek(place.directory);
    pageShift_ = place.shift;
    checkColorModel();
    readLayout();
    checkBlocks();
    return layout_;
}

void TiffFile::checkColorModel() {
    const auto refuse = [&](const std::string& what) {
        file_.source().fail(ErrorKind::Unsupported, "{} is not supported", what);
    };
    const auto compression = field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    if (!TIFFIsCODECConfigured(compression)) refuse(fmt::format("TIFF compression {}", compression));
    const auto photometric = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    if (photometric == PHOTOMETRIC_LOGL || photometric == PHOTOMETRIC_LOGLUV) refuse("LogLuv colour");
    if (photometric != PHOTOMETRIC_YCBCR) return;

    if (compression == COMPRESSION_JPEG) {
        if (field<std::uint16_t>(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG) != PLANARCONFIG_CONTIG)
            refuse("YCbCr JPEG in separate planes");
        TIFFSetField(handle_, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        return;
    }
    std::uint16_t across = 0;
    std::uint16_t down = 0;
    TIFFGetFieldDefaulted(handle_, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
    if (across != 1 || down != 1) refuse("subsampled YCbCr without JPEG");
}

void TiffFile::readLayout() {
    const Source& source = file_.source();
    if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1) != 1 || field<std::uint32_t>(TIFFTAG_TILEDEPTH, 1) != 1)
        source.fail(ErrorKind::Unsupported, "pages with an ImageDepth are not supported");
    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
    const auto format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const std::optional<ScalarType> type = decodedType(format, bits);
    if (!type) {
        const bool complex = format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP;
        source.fail(ErrorKind::Unsupported, "{}-bit {} samples are not supported", bits,
                    complex ? "complex" : "floating-point or unknown");
    }
    layout_ = {field<std::uint32_t>(TIFFTAG_IMAGEWIDTH, 0), field<std::uint32_t>(TIFFTAG_IMAGELENGTH, 0),
               field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1), *type};

    const bool planar = field<std::uint16_t>(TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    blocks_ = {.tiled = TIFFIsTiled(handle_) != 0, .samples = planar ? 1 : layout_.samples, .bits = bits};
    if (blocks_.tiled) {
        blocks_.width = field<std::uint32_t>(TIFFTAG_TILEWIDTH, 0);
        blocks_.height = field<std::uint32_t>(TIFFTAG_TILELENGTH, 0);
    } else {
        blocks_.width = layout_.width;
        blocks_.height =
            std::min<std::int64_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP, ~0U), layout_.height);
    }
    // With at most 2^12 samples of 2^3 bytes, this limit keeps a page's length within 63 bits.
    constexpr std::int64_t kLongestSide = (1 << 24) - 1;
    const auto [least, most] = std::minmax({layout_.width, layout_.height, blocks_.width, blocks_.height});
    if (least < 1 || most > kLongestSide || layout_.samples < 1 || layout_.samples > kMostChannels) {
        source.reject("a page cannot be {}, in pieces of {}x{}", layout_.text(), blocks_.width,
                      blocks_.height);
    }
    blocks_.across = (layout_.width + blocks_.width - 1) / blocks_.width;
    blocks_.down = (layout_.height + blocks_.height - 1) / blocks_.height;
    blocks_.count = blocks_.across * blocks_.down * (layout_.samples / blocks_.samples);
    blocks_.rowBytes = (blocks_.width * blocks_.samples * bits + 7) / 8;
}

std::uint64_t TiffFile::decodedBytes(std::int64_t block) const {
    const std::int64_t rowsLeft = layout_.height - block % blocks_.down * blocks_.height;
    return blocks_.rowBytes * (blocks_.tiled ? blocks_.height : std::min(blocks_.height, rowsLeft));
}

void TiffFile::checkBlocks() const {
    const Source& source = file_.source();
    if (blocks_.count != (blocks_.tiled ? TIFFNumberOfTiles(handle_) : TIFFNumberOfStrips(handle_)))
        source.reject("is corrupt: its strips or tiles do not cover a page of {}", layout_.text());
    const std::uint64_t ratio = bestRatio(field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE));
    // Equal tiles may share their bytes, but not without bound.
    const std::uint64_t mostDecoded = file_.size() * bestRatio(COMPRESSION_LZW) * (ratio > 1 ? 32 : 1);
    std::uint64_t decoded = 0;
    for (std::uint32_t block = 0; block < blocks_.count; ++block) {
        const std::uint64_t offset = TIFFGetStrileOffset(handle_, block);
        const std::uint64_t stored = TIFFGetStrileByteCount(handle_, block);
        decoded += decodedBytes(block);
        if (offset == 0 || offset > file_.size() || stored > file_.size() - offset ||
            stored < (decodedBytes(block) + ratio - 1) / ratio || decoded > mostDecoded) {
            source.reject("is truncated: it lacks the data of {} {} in a page of {}",
                          blocks_.tiled ? "tile" : "strip", block, layout_.text());
        }
    }
}

std::optional<std::vector<PagePlace>> TiffFile::contiguousPages(std::int64_t count) const {
    if (field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE) != COMPRESSION_NONE) return std::nullopt;
    const std::uint64_t start = TIFFGetStrileOffset(handle_, 0);
    std::uint64_t pageBytes = 0;
    for (std::uint32_t block = 0; block < blocks_.count; ++block) {
        if (TIFFGetStrileOffset(handle_, block) != start + pageBytes) return std::nullopt;
        pageBytes += decodedBytes(block);
    }
    if (pageBytes == 0 || (file_.size() - start) / pageBytes < static_cast<std::uint64_t>(count))
        return std::nullopt;
    std::vector<PagePlace> places(count);
    for (std::int64_t page = 0; page < count; ++page) places[page] = {directory_, page * pageBytes};
    return places;
}

void TiffFile::readBlock(std::int64_t block) {
    block_.resize(decodedBytes(block));
    const auto wanted = static_cast<tmsize_t>(block_.size());
    const auto read = blocks_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    readShift_ = pageShift_;
    const tmsize_t done = read(handle_, static_cast<std::uint32_t>(block), block_.data(), wanted);
    readShift_ = 0;
    throwIfFailed(done != wanted);
}

void TiffFile::decode(const PageWindow& window, std::byte* planes) {
    const auto unpack =
        visitScalarType(layout_.type, []<typename Value>(Value) { return &unpackRow<Value>; });
    const std::size_t valueBytes = byteSize(layout_.type);
    const int lastSample = window.firstSample + window.samples;

    const auto copyBlock = [&](std::int64_t left, std::int64_t top, int firstSample) {
        const std::int64_t x = std::max(left, window.x);
        const std::int64_t count = std::min(left + blocks_.width, window.x + window.width) - x;
        const std::int64_t bottom = std::min(top + blocks_.height, window.y + window.height);
        for (int sample = firstSample; sample < std::min(firstSample + blocks_.samples, lastSample);
             ++sample) {
            for (std::int64_t y = std::max(top, window.y); y < bottom; ++y) {
                const std::int64_t outRow = (sample - window.firstSample) * window.height + y - window.y;
                unpack(block_.data() + (y - top) * blocks_.rowBytes, blocks_.bits,
                       (x - left) * blocks_.samples + sample % blocks_.samples, blocks_.samples, count,
                       planes + (outRow * window.width + x - window.x) * valueBytes);
            }
        }
    };
    for (int sample = window.firstSample; sample < lastSample; sample += blocks_.samples) {
        for (std::int64_t row = window.y / blocks_.height; row * blocks_.height < window.y + window.height;
             ++row) {
            for (std::int64_t column = window.x / blocks_.width;
                 column * blocks_.width < window.x + window.width; ++column) {
                readBlock((sample / blocks_.samples * blocks_.down + row) * blocks_.across + column);
                copyBlock(column * blocks_.width, row * blocks_.height, sample);
            }
        }
    }
}

}  // namespace voxcast
