#pragma once

#include <vector>

#include "render/volume/volume_reader.h"

// A volume's levels are its ever coarser copies. Level 0 has all the file's voxels.
namespace voxcast {

/// The longest side of a 3D texture, on every GPU that the kernels are built for.
inline constexpr std::int64_t kMaxTextureSide = 16384;

/// This many voxels can be read and decoded in a fraction of a second.
inline constexpr std::int64_t kQuickVoxels = 1 << 24;

/// A level at which a volume can be drawn.
struct LevelSpec {
    Level grid;
    /// `source` is the file's level that is read. `factors` says how many of its voxels along each axis make
    /// one voxel of this level.
    int source = 0;
    Index3 factors{1, 1, 1};

    [[nodiscard]] bool isReduced() const { return factors != Index3{1, 1, 1}; }
    /// Returns the box of the source level that must be read to make `box` of this level.
    [[nodiscard]] VoxelBox sourceOf(const VoxelBox& box, const VolumeHeader& header) const;
};

/// Returns the file's own levels, followed by ever coarser levels that are reduced from the file's last.
std::vector<LevelSpec> levelsOf(const VolumeHeader& header);

/// Returns the finest of the file's own levels that has at most `voxels` voxels, or else the file's last.
int finestFileLevel(const VolumeHeader& header, std::int64_t voxels);

/// Returns the file's level that is surveyed for the default look, whichever level is drawn.
inline int surveyedLevel(const VolumeHeader& header) {
    return finestFileLevel(header, kQuickVoxels);
}

/// Returns the size after each block of `factors` voxels has become one voxel. A partial block at the end
/// counts too.
Index3 reducedSize(const Index3& size, const Index3& factors);

}  // namespace voxcast
