#pragma once

#include <list>
#include <vector>

#include "render/casting/tiling.h"

namespace voxcast {

/// The pixels of a job that still lack bricks. They are taken a *part* at a time, and a part in *rounds*,
/// each of which casts all its strips that are left. The bricks that a whole round has missed are then read
/// together, so that no chunk is read again for each strip.
class UnfinishedPixels {
public:
    /// No strip has more than `stripPixels`.
    UnfinishedPixels(const kernels::PixelRect& all, double stripPixels)
        : stripPixels_(stripPixels), parts_{all} {
        beginPart();
    }

    [[nodiscard]] bool isEmpty() const { return parts_.empty(); }
    /// The strip to cast next.
    [[nodiscard]] const kernels::PixelRect& strip() const { return strips_.front(); }
    /// How many rounds the present part has had.
    [[nodiscard]] int rounds() const { return rounds_; }
    [[nodiscard]] bool isOnePixel() const { return parts_.back().width == 1 && parts_.back().height == 1; }

    enum class Next { Strip, Round, Part };

    /// Moves on from the present strip, and says to what.
    Next passStrip(bool isDrawn) {
        if (!isDrawn) again_.push_back(strip());
        strips_.pop_front();
        if (!strips_.empty()) return Next::Strip;
        if (again_.empty()) {
            parts_.pop_back();
            beginPart();
            return Next::Part;
        }
        strips_.swap(again_);
        ++rounds_;
        return Next::Round;
    }

    /// Replaces the present part by its halves.
    void splitPart() {
        const auto [x, y, width, height] = parts_.back();
        if (width > height) {
            parts_.back() = {x + width / 2, y, width - width / 2, height};
            parts_.push_back({x, y, width / 2, height});
        } else {
            parts_.back() = {x, y + height / 2, width, height - height / 2};
            parts_.push_back({x, y, width, height / 2});
        }
        beginPart();
    }

private:
    void beginPart() {
        strips_.clear();
        rounds_ = 0;
        if (parts_.empty()) return;
        const kernels::PixelRect& part = parts_.back();
        Tiling tiling({0, part.y, part.width, part.height}, kMostTilePixels);
        tiling.resize(stripPixels_);
        for (; tiling.pixelsBefore() < tiling.pixelsInAll(); tiling.moveOn())
            strips_.emplace_back(tiling.tile()).x += part.x;
    }

    double stripPixels_;
    /// The last is the present one.
    std::vector<kernels::PixelRect> parts_;
    /// The strips of this round and of the next.
    std::list<kernels::PixelRect> strips_;
    std::list<kernels::PixelRect> again_;
    int rounds_ = 0;
};

}  // namespace voxcast
