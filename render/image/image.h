#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace voxcast {

enum class ImageFormat { Jpeg, Png, Ppm };

/// An image file's contents. It is a string so that it can move into a message without a copy.
using EncodedImage = std::string;

/// Owns packed rows of 8-bit RGB or RGBA pixels, from the top. The pixels start uninitialised.
class Image {
public:
    Image(int width, int height, int channels)
        : width_(width),
          height_(height),
          channels_(channels),
          pixels_(std::make_unique_for_overwrite<std::uint8_t[]>(rowBytes() * height)) {}

    [[nodiscard]] int width() const { return width_; }
    [[nodiscard]] int height() const { return height_; }
    [[nodiscard]] int channels() const { return channels_; }
    [[nodiscard]] std::size_t rowBytes() const { return static_cast<std::size_t>(width_) * channels_; }
    [[nodiscard]] std::span<std::uint8_t> bytes() { return {pixels_.get(), rowBytes() * height_}; }
    [[nodiscard]] std::span<const std::uint8_t> bytes() const {
        return {pixels_.get(), rowBytes() * height_};
    }
    [[nodiscard]] std::uint8_t* pixel(int x, int y) { return pixels_.get() + offset(x, y); }
    [[nodiscard]] const std::uint8_t* pixel(int x, int y) const { return pixels_.get() + offset(x, y); }

private:
    [[nodiscard]] std::size_t offset(int x, int y) const {
        return rowBytes() * y + static_cast<std::size_t>(x) * channels_;
    }

    int width_;
    int height_;
    int channels_;
    std::unique_ptr<std::uint8_t[]> pixels_;
};

/// Peak signal-to-noise ratio in decibels; infinite for equal images. Throws if their shapes differ.
double psnr(const Image& a, const Image& b);

}  // namespace voxcast
