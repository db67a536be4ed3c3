#pragma once

#include <algorithm>

#include "render/backend/backend.h"

namespace voxcast {

/// Walks through a frame in tiles, from its top left corner. A tile is either whole rows or a part of one
/// row, so that its pixels lie together in the image.
class Tiling {
public:
    /// `area` is the part of the picture that the frame covers. No tile has more than `mostPixels`.
    Tiling(kernels::PixelRect area, int mostPixels) : area_(area), mostPixels_(mostPixels) {
        resize(mostPixels);
    }

    [[nodiscard]] const kernels::PixelRect& area() const { return area_; }
    [[nodiscard]] std::size_t pixelsInAll() const {
        return static_cast<std::size_t>(area_.width) * area_.height;
    }

    /// Gives this tile and the next ones up to so many pixels.
    void resize(double pixels) {
        pixels = std::min<double>(pixels, mostPixels_);
        size_ = {std::clamp<double>(pixels, 1, area_.width),
                 std::clamp<double>(pixels / area_.width, 1, area_.height)};
    }

    [[nodiscard]] std::size_t mostTilePixels() const { return static_cast<std::size_t>(size_.x) * size_.y; }
    [[nodiscard]] bool isOneTile() const { return mostTilePixels() == pixelsInAll(); }

    /// The present tile, in the picture's coordinates.
    [[nodiscard]] kernels::PixelRect tile() const {
        return {corner_.x, area_.y + corner_.y, std::min(size_.x, area_.width - corner_.x),
                corner_.x > 0 ? 1 : std::min(size_.y, area_.height - corner_.y)};
    }

    [[nodiscard]] std::size_t tilePixels() const {
        return static_cast<std::size_t>(tile().width) * tile().height;
    }
    [[nodiscard]] std::size_t pixelsBefore() const {
        return static_cast<std::size_t>(corner_.y) * area_.width + corner_.x;
    }
    [[nodiscard]] bool isAtLastTile() const { return pixelsBefore() + tilePixels() == pixelsInAll(); }

    void moveOn() {
        const kernels::PixelRect drawn = tile();
        corner_.x += drawn.width;
        if (corner_.x == area_.width) corner_ = {0, corner_.y + drawn.height};
    }

private:
    kernels::PixelRect area_;
    int mostPixels_;
    glm::ivec2 size_{};
    /// The present tile's first pixel, counted from the area's.
    glm::ivec2 corner_{0};
};

}  // namespace voxcast
