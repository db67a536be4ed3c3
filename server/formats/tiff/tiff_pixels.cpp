// This file decodes the strips or tiles of a TIFF page, and the values in them.

#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include <glm/gtc/packing.hpp>

#include "formats/tiff/tiff_file.h"
#include "render/base/cancellation.h"

namespace voxcast {
namespace {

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
            // 24 bits is the only odd width that has a byte order, and it has already been made this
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

void TiffFile::readUncompressed(std::int64_t block, std::int64_t first, std::int64_t count) {
    rows_.resize(count * blocks_.rowBytes);
    if (file_.readAt(blockOffset(block) + first * blocks_.rowBytes, rows_) != rows_.size())
        file_.source().reject("is truncated: a page of {} ends early", layout_.text());
    std::uint16_t fillOrder = FILLORDER_MSB2LSB;
    TIFFGetField(handle_, TIFFTAG_FILLORDER, &fillOrder);
    auto* const bytes = reinterpret_cast<std::uint8_t*>(rows_.data());
    if (fillOrder == FILLORDER_LSB2MSB) TIFFReverseBits(bytes, std::ssize(rows_));
    if (blocks_.bits == 16 || blocks_.bits == 32 || blocks_.bits == 64)
        toNativeOrder(rows_, blocks_.bits / 8, order_);
    if (blocks_.bits == 24 && order_ != std::endian::native)
        TIFFSwabArrayOfTriples(bytes, std::ssize(rows_) / 3);
}

void TiffFile::readWholeBlock(std::int64_t block) {
    if (block == heldBlock_) return;
    heldBlock_ = -1;
    rows_.resize(decodedBytes(block));
    const auto number = static_cast<std::uint32_t>(block);
    if (zeiss_) {
        // libtiff would go by the offset and the length that the file states.
        std::vector<std::byte> stored(storedBytes(block));
        stored.resize(file_.readAt(blockOffset(block), stored));
        throwIfFailed(!TIFFReadFromUserBuffer(handle_, number, stored.data(), std::ssize(stored),
                                              rows_.data(), std::ssize(rows_)));
    } else {
        const auto read = blocks_.tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        throwIfFailed(read(handle_, number, rows_.data(), std::ssize(rows_)) != std::ssize(rows_));
    }
    heldBlock_ = block;
}

void TiffFile::readRow(std::int64_t block, std::int64_t row) {
    // Compressed rows can be reached only from the start of their strip.
    if (std::exchange(heldBlock_, block) != block || row < nextRow_) nextRow_ = 0;
    rows_.resize(std::max<std::uint64_t>(blocks_.rowBytes, TIFFScanlineSize64(handle_)));
    for (; nextRow_ <= row; ++nextRow_) {
        stopIfUnwanted();
        const auto y = static_cast<std::uint32_t>(block % blocks_.down * blocks_.height + nextRow_);
        const auto sample = static_cast<std::uint16_t>(block / blocks_.down);
        throwIfFailed(TIFFReadScanline(handle_, rows_.data(), y, sample) < 0);
    }
}

std::span<const std::byte> TiffFile::rowsOf(std::int64_t block, std::int64_t first, std::int64_t count) {
    // So many bytes stay in the processor's cache between being read and being unpacked.
    constexpr std::uint64_t kUsualRead = 1 << 20;
    if (access_ == Access::WholeBlock) {
        readWholeBlock(block);
        return std::span(rows_).subspan(first * blocks_.rowBytes, count * blocks_.rowBytes);
    }
    if (access_ == Access::RowByRow) {
        readRow(block, first);
        return std::span(rows_).first(blocks_.rowBytes);
    }
    readUncompressed(block, first,
                     std::min(static_cast<std::int64_t>(kUsualRead / blocks_.rowBytes) + 1, count));
    return rows_;
}

void TiffFile::decode(const PageWindow& window, std::byte* planes) {
    if (place_.paletteSamples > 0) return decodeThroughPalette(window, planes);
    decodeStored(window, planes);
}

void TiffFile::decodeStored(const PageWindow& window, std::byte* planes) {
    const auto unpack =
        visitScalarType(layout_.type, []<typename Value>(Value) { return &unpackRow<Value>; });
    const std::size_t valueBytes = byteSize(layout_.type);
    const int lastSample = window.firstSample + window.samples;

    const auto copyBlock = [&](std::int64_t block, std::int64_t left, std::int64_t top, int firstSample) {
        const std::int64_t x = std::max(left, window.x);
        const std::int64_t count = std::min(left + blocks_.width, window.x + window.width) - x;
        const std::int64_t bottom = std::min(top + blocks_.height, window.y + window.height);
        const int endSample = std::min(firstSample + blocks_.samples, lastSample);
        std::span<const std::byte> rows;
        for (std::int64_t y = std::max(top, window.y); y < bottom;
             ++y, rows = rows.subspan(blocks_.rowBytes)) {
            if (rows.empty()) rows = rowsOf(block, y - top, bottom - y);
            for (int sample = firstSample; sample < endSample; ++sample) {
                const std::int64_t outRow = (sample - window.firstSample) * window.height + y - window.y;
                unpack(rows.data(), blocks_.bits, (x - left) * blocks_.samples + sample % blocks_.samples,
                       blocks_.samples, count, planes + (outRow * window.width + x - window.x) * valueBytes);
            }
        }
    };
    for (int sample = window.firstSample; sample < lastSample; sample += blocks_.samples) {
        for (std::int64_t row = window.y / blocks_.height; row * blocks_.height < window.y + window.height;
             ++row) {
            for (std::int64_t column = window.x / blocks_.width;
                 column * blocks_.width < window.x + window.width; ++column) {
                copyBlock((sample / blocks_.samples * blocks_.down + row) * blocks_.across + column,
                          column * blocks_.width, row * blocks_.height, sample);
            }
        }
    }
}

}  // namespace voxcast
