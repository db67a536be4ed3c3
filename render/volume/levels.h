#pragma once

#include <vector>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// The longest side of a 3D texture, on every GPU that the kernels are built for.
inline constexpr std::int64_t kMaxTextureSide = 16384;

/// So many are read and decoded in a fraction of a second.
inline constexpr std::int64_t kQuickVoxels = 1 << 24;

/// A level at which a volume can be drawn.
struct LevelSpec {
    Level grid;
    /// The file's level that is read, and how many of its voxels along each axis make one.
    int source = 0;
    Index3 factors{1, 1, 1};

    [[nodiscard]] bool isReduced() const { return factors != Index3{1, 1, 1}; }
    /// What must be read of the source for a box of this level.
    [[nodiscard]] VoxelBox sourceOf(const VoxelBox& box, const VolumeHeader& header) const;
};

/// The file's own levels, and then ever coarser ones that are reduced from its last.
std::vector<LevelSpec> levelsOf(const VolumeHeader& header);

/// The finest of the file's own levels with at most so many voxels, or else its last.
int finestFileLevel(const VolumeHeader& header, std::int64_t voxels);

/// The file's level that the default look is taken from, whichever is drawn.
inline int surveyedLevel(const VolumeHeader& header) {
    return finestFileLevel(header, kQuickVoxels);
}

/// A last block that is not full counts as a voxel.
Index3 reducedSize(const Index3& size, const Index3& factors);

}  // namespace voxcast
