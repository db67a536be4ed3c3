#pragma once

#include "kernels/data/job.h"

// A level that is too large for one texture is cut into bricks, of which only those that rays ask for are
// resident. A *set* is all the bricks of one level, time point and channel.
namespace voxcast::kernels {

/// A brick repeats so many texels of each neighbour, which is as far as gradients and cubic values reach.
inline constexpr int kBrickBorder = 2;
/// The bricks of an atlas lie one behind another, in at most so many planes.
inline constexpr int kMostAtlasPlanes = 4096;
/// Within its border, a brick has cells of this side. Each holds the range of all that is sampled in it.
inline constexpr int kBrickCellSide = 6;

VOXCAST_HD int brickCellsAlong(int inner) {
    return (inner + kBrickCellSide - 1) / kBrickCellSide;
}

/// Bricks of which a file stores nothing share one entry for a whole group. A group of rank r has 8^r bricks
/// a side, so rank 0 is one brick.
inline constexpr int kBrickRanks = 4;
inline constexpr int kMostBrickSets = (1 << 14) - 1;

/// A BrickAddress in one word, which is never 0.
using BrickKey = unsigned long long;

struct BrickAddress {
    /// Sets are numbered from 1.
    int set;
    /// The place of the brick, or of the group's first brick. Each index is below 2^16.
    glm::ivec3 index;
    int rank = 0;

    [[nodiscard]] VOXCAST_HD int bricksAlong() const { return 1 << 3 * rank; }

    [[nodiscard]] VOXCAST_HD BrickAddress groupOf(int groupRank) const {
        const int mask = -(1 << 3 * groupRank);
        return {set, {index.x & mask, index.y & mask, index.z & mask}, groupRank};
    }

    [[nodiscard]] VOXCAST_HD BrickKey key() const {
        const auto pair = [](int high, int low) { return static_cast<unsigned>(high) << 16U | low; };
        return BrickKey{pair(set << 2 | rank, index.z)} << 32U | pair(index.y, index.x);
    }

    static BrickAddress of(BrickKey key) {
        const auto part = [&](unsigned shift) { return static_cast<int>(key >> shift & 0xffffU); };
        return {part(48) >> 2, {part(0), part(16), part(32)}, part(48) & 3};
    }
};

VOXCAST_HD std::uint32_t hashOf(BrickKey key) {
    return static_cast<std::uint32_t>((key ^ key >> 29U) * 0x9E3779B97F4A7C15ULL >> 32U);
}

/// An entry of the page table, which is a hash table with linear probing. It is free if its key is 0.
struct PageEntry {
    BrickKey key = 0;
    /// The address of a Brick or a SurfaceBrick, or else what uniformContent() gives.
    unsigned long long content = 0;
};

/// A brick that holds one value throughout, or no surface, takes no memory but its entry.
inline unsigned long long uniformContent(float value) {
    return static_cast<unsigned long long>(std::bit_cast<std::uint32_t>(value)) << 32U | 1U;
}

/// A resident brick of values. Its cells follow it in memory.
struct Brick {
    /// The texture that holds its texels from `firstPlane` on, with the linear filter.
    TextureRef atlas;
    float firstPlane = 0;
    /// A stored value is base + texel * perTexel. A GPU filters to 16 bits, so a brick spreads its own range
    /// over those.
    float base = 0;
    float perTexel = 1;
    /// A sample below this is blended with padding.
    float lowestData = -kInfinity;
    ValueRange range;

    /// A *blank* has only its range, since nothing in it showed to those who asked for it.
    [[nodiscard]] VOXCAST_HD bool isBlank() const { return atlas.size.x == 0; }

    [[nodiscard]] VOXCAST_HD const ValueRange* cells() const {
        return reinterpret_cast<const ValueRange*>(this + 1);
    }
};

/// A boundary's stored surface within one brick. What storedSurfaceBytes() describes follows it in memory,
/// for a grid that starts one cell before the brick.
struct SurfaceBrick {
    std::uint64_t surfaceCells = 0;

    /// The grid reaches as far past the brick as the smoothing does.
    static VOXCAST_HD int cellsAlong(int inner) { return inner / kCellSide + 3; }

    [[nodiscard]] VOXCAST_HD const SurfaceCell* cells() const {
        return reinterpret_cast<const SurfaceCell*>(this + 1);
    }
    [[nodiscard]] VOXCAST_HD const std::uint32_t* numbers() const {
        return reinterpret_cast<const std::uint32_t*>(cells() + surfaceCells);
    }
};

/// One level of a volume. The coarser levels follow it in memory, and the last of those is a whole texture.
struct BrickLevel {
    /// This is 0 in the last level.
    int set = 0;
    glm::vec3 size{};
    /// Texel coordinates `at` lie at at * toCoarser + coarserOffset in the next level.
    glm::vec3 toCoarser{1};
    glm::vec3 coarserOffset{0};
    /// The last level's texture, with the linear filter, and its cells.
    TextureRef whole;
    const ValueRange* cells = nullptr;
};

/// The part of every ray that is drawn at one level. Its job is the one that would draw the view from whole
/// textures of that level, so it has its own step and its own scene space.
struct Tier {
    Job job;
    /// The depth at which it begins, in the main job's scene space.
    float from = 0;
    /// The length in its own scene space of a step of the main job.
    float scale = 1;
};

/// The size of the hash set in which a cast notes the bricks that it missed. Any more are left for the next.
inline constexpr std::uint32_t kMostMisses = 8192;

/// What a job needs beside itself to be drawn from bricks. The job is that of the coarsest level.
struct BrickCast {
    /// The finest comes first.
    const Tier* tiers = nullptr;
    int tierCount = 0;
    /// Whether every tier has just one layer, and no extras.
    bool plain = false;
    /// Whether a blank serves a ray that seeks none of its values. That holds where such values are simply
    /// clear.
    bool takesBlanks = false;
    /// The side of a brick without its border.
    int inner = 0;
    float perInner = 0;

    /// The table has `lastEntry` + 1 entries, which is a power of two.
    const PageEntry* table = nullptr;
    std::uint32_t lastEntry = 0;
    /// Whether the table has any groups.
    bool hasGroups = false;

    /// The rays set a byte here for each entry that they use, and add to `misses`. Both start as zeros.
    std::uint8_t* used = nullptr;
    BrickKey* misses = nullptr;
    /// A pixel asks for about this many bricks, which are the first that it misses.
    int requestsPerPixel = 0;

    /// If this is null, every pixel is drawn, from coarser levels where bricks are missing. Otherwise it has
    /// a byte for each pixel of the job's rectangle, and a pixel counts as drawn only if it missed nothing.
    /// The byte is then set, and later casts leave the pixel alone.
    std::uint8_t* drawn = nullptr;
    /// Only these pixels are cast, counted from the corner of the job's rectangle.
    PixelRect focus;
};

}  // namespace voxcast::kernels
