#pragma once

#include <algorithm>

#include "kernels/data/bricks.h"
#include "render/backend/cpu/texel_layout.h"

namespace voxcast {

/// The sizes of bricks and atlases under one memory budget.
struct BrickLayout {
    static constexpr int kLargestSide = 64;

    /// What the pool is sure of while anyone draws from it. It grows beyond that into memory that is unused.
    std::size_t leastBytes;
    /// The side of a brick with its border. A small pool has small bricks, so that it still holds many.
    int side = kLargestSide;
    int bricksPerAtlas;

    explicit BrickLayout(std::size_t budget) : leastBytes(std::min(budget / 2, std::size_t{1} << 30U)) {
        while (side > 16 && largestBricksInPool() < 256) side /= 2;
        bricksPerAtlas = static_cast<int>(
            std::clamp<std::size_t>(largestBricksInPool() / 16, 1, kernels::kMostAtlasPlanes / kLargestSide));
    }

    /// Whether the pool has room for enough bricks to be of use.
    [[nodiscard]] bool isUsable() const { return largestBricksInPool() >= 16; }
    [[nodiscard]] int inner() const { return side - 2 * kernels::kBrickBorder; }
    [[nodiscard]] std::size_t texels() const { return kernels::elementCount(glm::ivec3(side)); }
    [[nodiscard]] glm::ivec3 atlasSize() const { return {side, side, side * bricksPerAtlas}; }
    [[nodiscard]] std::size_t atlasBytes(kernels::TexelType type) const {
        return storedBytes(texelLayout(atlasSize(), type));
    }
    /// The bytes of a kernels::Brick with its cells.
    [[nodiscard]] std::size_t recordBytes() const {
        const glm::ivec3 cells(kernels::brickCellsAlong(inner()));
        return sizeof(kernels::Brick) + kernels::elementCount(cells) * sizeof(kernels::ValueRange);
    }
    /// A uniform or blank brick takes next to nothing. It counts as this much, which bounds the size of the
    /// page table.
    [[nodiscard]] std::size_t uniformBytes() const { return texels() / 16; }

private:
    [[nodiscard]] std::size_t largestBricksInPool() const { return leastBytes / texels() / sizeof(float); }
};

}  // namespace voxcast
