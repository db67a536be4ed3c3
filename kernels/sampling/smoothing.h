#pragma once

#include "kernels/data/boundary.h"

// Turning the steps of labelled voxels into smooth surfaces. A voxel's SurfaceTexel follows from the parts
// within kSmoothingReach of it and from nothing else, so it is the same whether it is stored or not.
//
// A blur of the voxels on one side of a surface tells how far away the surface is, provided that it is fairly
// flat at the blur's scale. Otherwise that estimate would wipe out what is thin. So a wide blur is used where
// it can be trusted, a near one where that can, and elsewhere the surface stays halfway between the voxels.
namespace voxcast::kernels {

inline constexpr int kSmoothingReach = 4;

/// A blur of the voxels that belong to something.
struct Blur {
    float share = 0;
    glm::vec3 gradient{};
    /// Added to `share`, this undoes the shrinking of convex shapes that any blur causes.
    float sharpening = 0;

    [[nodiscard]] VOXCAST_HD Blur opposite() const { return {1 - share, -gradient, -sharpening}; }
};

/// The factors of a voxel along one axis, in the three members of a Blur.
struct Tap {
    float weight;
    float slope;
    float sharpening;
};

/// The binomial blur over a voxel's neighbours. Its sums are exact, so they also tell whether all agree.
struct NearKernel {
    static constexpr int kReach = 1;

    static VOXCAST_HD Tap at(int offset) {
        return {offset == 0 ? 0.5F : 0.25F, 0.5F * static_cast<float>(offset), 0};
    }
};

/// The bell curve (1 - (x / 5)^2)^2. Its divisors make the weights sum to 1, and give a ramp its own slope.
struct WideKernel {
    static constexpr int kReach = kSmoothingReach;
    static constexpr float kVariance = 3.5643F;
    /// This much sharpening leaves balls of any radius at their size.
    static constexpr float kSharpening = 0.4F;
    /// How fast the sharpened share changes across a flat surface.
    static constexpr float kSteepness = (1 + kSharpening * kVariance) / 5.3328F;

    static VOXCAST_HD Tap at(int offset) {
        const auto x = static_cast<float>(offset);
        const float inner = 1 - x * x * (1.0F / 25);
        const float weight = inner * inner * (1 / 5.3328F);
        return {weight, x * inner * (1 / 31.68F), weight * kSharpening * (kVariance - x * x)};
    }
};

/// Blurs a row of `Width` voxels along x. `holds(x, y, z)` is given offsets from the row's first voxel.
template <typename Kernel, int Width, typename Holds>
VOXCAST_HD void blurRow(const Holds& holds, Blur (&blurs)[Width]) {
    constexpr int kReach = Kernel::kReach;
    constexpr int kColumns = Width + 2 * kReach;
    // The voxels of a row share their sums over y and z.
    float shares[kColumns] = {};
    float downs[kColumns] = {};
    float deeps[kColumns] = {};
    float sharpenings[kColumns] = {};
    VOXCAST_KEEP_LOOP
    for (int z = -kReach; z <= kReach; ++z) {
        const Tap deep = Kernel::at(z);
        VOXCAST_KEEP_LOOP
        for (int y = -kReach; y <= kReach; ++y) {
            const Tap down = Kernel::at(y);
            VOXCAST_TOGETHER
            for (int x = 0; x < kColumns; ++x) {
                const float held = holds(x - kReach, y, z) ? 1 : 0;
                shares[x] += held * (down.weight * deep.weight);
                downs[x] += held * (down.slope * deep.weight);
                deeps[x] += held * (down.weight * deep.slope);
                sharpenings[x] += held * (down.sharpening * deep.weight + down.weight * deep.sharpening);
            }
        }
    }
    VOXCAST_UNROLL
    for (int x = 0; x < Width; ++x) {
        Blur blur;
        VOXCAST_UNROLL
        for (int i = x; i <= x + 2 * kReach; ++i) {
            const Tap across = Kernel::at(i - x - kReach);
            blur.share += across.weight * shares[i];
            blur.gradient +=
                glm::vec3(across.slope * shares[i], across.weight * downs[i], across.weight * deeps[i]);
            blur.sharpening += across.sharpening * shares[i] + across.weight * sharpenings[i];
        }
        blurs[x] = blur;
    }
}

/// Returns the blur of `own` as a share of `whole`, which includes it. The border between two labels is then
/// not bent by the empty space beside them.
VOXCAST_HD Blur shareOf(const Blur& own, const Blur& whole) {
    const float scale = 1 / whole.share;
    const float share = own.share * scale;
    return {share, (own.gradient - whole.gradient * share) * scale,
            (own.sharpening - whole.sharpening / 2) * scale};
}

/// Where a surface lies, as seen from a voxel.
struct SurfaceEstimate {
    float margin = SurfaceTexel::kMostMargin;
    /// This points into the voxel's own side, and is short where that side is not in one direction.
    glm::vec3 normal{};
};

/// Returns how far `value` has come from `from` to `to`, from 0 to 1.
VOXCAST_HD float progress(float value, float from, float to) {
    return clamped((value - from) / (to - from), 0.0F, 1.0F);
}

/// Returns a blur's slope, as a share of what a flat surface would give at the same distance. No other shape
/// gives as much. `steepest` is the slope on such a surface.
VOXCAST_HD float flatnessOf(const Blur& blur, float steepest) {
    const float share = clamped(blur.share, 0.02F, 0.98F);
    return glm::length(blur.gradient) / (4 * steepest * share * (1 - share));
}

/// `near` and `wide` are blurs of the voxel's own side, and no margin is below `least`. The constants were
/// fitted to balls, tubes and sheets of every size, so that they come out smooth and keep their volume.
VOXCAST_HD SurfaceEstimate estimateSurface(const Blur& near, const Blur& wide, float least) {
    const float nearSlope = glm::length(near.gradient);
    const glm::vec3 nearNormal = near.gradient / greater(nearSlope, 1e-3F);
    const glm::vec3 wideNormal = wide.gradient / greater(glm::length(wide.gradient), 1e-3F);
    // Where the two blurs point different ways, the wide one sees something other than this surface.
    const float agreement = progress(glm::dot(wideNormal, nearNormal), 0.2F, 0.55F);

    // Taking some of the wide blur away undoes the near one's shrinking. A face that is flat along the axes
    // needs none of that, and so stays exactly halfway.
    const float unevenness = lesser(1, 4 * (1 - 2 * largestOf(glm::abs(near.gradient))));
    const auto marginAt = [](float share) { return (share - 0.5F) / 0.65F; };
    const float byNear = marginAt(near.share + 0.5F * unevenness * (near.share - wide.share));
    float margin =
        lerp(marginAt(0.75F), clamped(byNear, least, 0.8F), progress(flatnessOf(near, 0.565F), 0.3F, 0.7F));
    // Interpolation rounds off a lone voxel or a line of them, so they reach further to keep their volume.
    if (near.share < 0.47F) margin = greater(margin, 4 * (0.47F - near.share));

    const float byWide = (wide.share + wide.sharpening - 0.5F) / WideKernel::kSteepness;
    // A wide blur that puts the voxel far on the wrong side has overlooked it.
    const float trust = lesser(lesser(agreement, progress(flatnessOf(wide, 0.2125F), 0.6F, 0.87F)),
                               progress(byWide, -0.7F, -0.3F));
    margin = lerp(margin, greater(byWide, least), trust);
    return {clamped(margin, least, SurfaceTexel::kMostMargin),
            lerp(nearNormal, wideNormal, agreement) * lesser(1, nearSlope / (1 - near.share))};
}

/// Returns the part of the nearest neighbour of voxel `x` that is not nothing.
template <typename PartAt>
VOXCAST_HD Part nearestPart(const PartAt& partAt, int x) {
    Part nearest = kNothing;
    int nearestAxes = 4;
    VOXCAST_KEEP_LOOP
    for (int z = -1; z <= 1; ++z) {
        for (int y = -1; y <= 1; ++y) {
            for (int dx = -1; dx <= 1; ++dx) {
                const Part part = partAt(x + dx, y, z);
                const int axes = dx * dx + y * y + z * z;
                if (part == kNothing || axes >= nearestAxes) continue;
                nearest = part;
                nearestAxes = axes;
            }
        }
    }
    return nearest;
}

/// Works out the texels of a row of voxels. `partAt(x, y, z)` is given offsets from the row's first voxel.
template <int Width, typename PartAt>
VOXCAST_HD void smoothRow(const PartAt& partAt, SurfaceTexel* texels) {
    const auto shows = [&](int x, int y, int z) { return partAt(x, y, z) != kNothing; };
    Blur nearShown[Width];
    Blur wideShown[Width];
    Blur nearOwn[Width];
    Blur wideOwn[Width];
    blurRow<NearKernel>(shows, nearShown);
    // The other blurs are made only once they are needed, and serve the following voxels of the same side.
    bool hasWideShown = false;
    Part nearSide = kNothing;
    Part wideSide = kNothing;
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < Width; ++i) {
        constexpr float kLeastOwnMargin = 0.03F;
        const bool isNothing = !shows(i, 0, 0);
        const bool atOuter = nearShown[i].share != (isNothing ? 0.0F : 1.0F);
        const Part side = isNothing && atOuter ? nearestPart(partAt, i) : partAt(i, 0, 0);
        const auto isOwn = [&](int x, int y, int z) { return partAt(x, y, z) == side; };
        if (side != kNothing && side != nearSide) {
            blurRow<NearKernel>(isOwn, nearOwn);
            nearSide = side;
        }
        const bool atInner = side != kNothing && nearOwn[i].share != nearShown[i].share;
        if ((atOuter || atInner) && !hasWideShown) {
            blurRow<WideKernel>(shows, wideShown);
            hasWideShown = true;
        }
        if (atInner && side != wideSide) {
            blurRow<WideKernel>(isOwn, wideOwn);
            wideSide = side;
        }
        SurfaceEstimate inner;
        SurfaceEstimate outer;
        if (atInner) {
            inner = estimateSurface(shareOf(nearOwn[i], nearShown[i]), shareOf(wideOwn[i], wideShown[i]),
                                    isNothing ? SurfaceTexel::kLeastMargin : kLeastOwnMargin);
        }
        if (atOuter) {
            const auto ownSide = [&](const Blur& shown) { return isNothing ? shown.opposite() : shown; };
            outer = estimateSurface(ownSide(nearShown[i]), ownSide(wideShown[i]), kLeastOwnMargin);
        }
        // A texel has room for one normal. That of the outer surface wins, since it is the one most often
        // seen.
        texels[i] = {isNothing, side, outer.margin, inner.margin, atOuter ? outer.normal : inner.normal};
    }
}

/// What a cell's surface is worked out from. First fill in `parts`, then call noteMixed() for each row of
/// cubes, and last finishRow() for each row of the cell. Each of those stages can be shared between threads.
struct CellSurroundings {
    static constexpr int kSide = SurfaceCell::kSide + 2 * kSmoothingReach;
    static constexpr int kCubesSide = kSide - 1;

    /// The parts of the voxels, indexed [z][y][x].
    Part parts[kSide][kSide][kSide];
    /// Bit x says whether the cube that starts at that voxel is mixed.
    std::uint32_t mixed[kCubesSide][kCubesSide];

    static VOXCAST_HD glm::ivec3 firstTexelOf(const SurfaceCell& cell) {
        return glm::ivec3(cell.place) * kCellSide - kSmoothingReach;
    }

    VOXCAST_HD void noteMixed(int y, int z) {
        std::uint32_t row = 0;
        VOXCAST_TOGETHER
        for (int x = 0; x < kCubesSide; ++x) {
            const auto differs = [&](int dy, int dz) {
                return (parts[z + dz][y + dy][x] ^ parts[z][y][x]) |
                       (parts[z + dz][y + dy][x + 1] ^ parts[z][y][x]);
            };
            row |= ((differs(0, 0) | differs(1, 0) | differs(0, 1) | differs(1, 1)) != 0 ? 1U : 0U) << x;
        }
        mixed[z][y] = row;
    }

    VOXCAST_HD void finishRow(int row, int plane, SurfaceCell& cell) const {
        const int y = kSmoothingReach + row;
        const int z = kSmoothingReach + plane;
        smoothRow<SurfaceCell::kSide>(
            [&](int dx, int dy, int dz) { return parts[z + dz][y + dy][kSmoothingReach + dx]; },
            &cell.texels[SurfaceCell::indexOf({0, row, plane})]);
        if (row == kCellSide || plane == kCellSide) return;
        std::uint8_t(&distances)[kCellSide] = cell.distances[plane][row];
        for (std::uint8_t& distance : distances) distance = 0;
        for (int reach = 0; reach <= kSmoothingReach; ++reach) {
            std::uint32_t near = 0;
            for (int dz = -reach; dz <= reach; ++dz) {
                for (int dy = -reach; dy <= reach; ++dy) near |= mixed[z + dz][y + dy];
            }
            const std::uint32_t window = (2U << 2 * reach) - 1;
            for (int x = 0; x < kCellSide; ++x)
                distances[x] += (near >> (kSmoothingReach + x - reach) & window) == 0 ? 1 : 0;
        }
    }
};

}  // namespace voxcast::kernels
