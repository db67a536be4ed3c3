#include "render/volume/levels.h"

#include <algorithm>
#include <limits>

#include <glm/geometric.hpp>

namespace voxcast {
namespace {

/// A level whose sides are all at most this long is the last.
constexpr std::int64_t kShortSide = 32;

/// Halves the axes with the finest spacing, so that voxels tend towards cubes.
LevelSpec nextAfter(const LevelSpec& finer, const Level& source) {
    std::array<double, 3> spacing{};
    double finest = std::numeric_limits<double>::infinity();
    for (int axis = 0; axis < 3; ++axis) {
        spacing[axis] = glm::length(glm::dvec3(finer.grid.indexToWorld[axis]));
        if (finer.grid.size[axis] > kShortSide) finest = std::min(finest, spacing[axis]);
    }
    LevelSpec next = finer;
    glm::dmat4 toSource(1);
    for (int axis = 0; axis < 3; ++axis) {
        // A thin axis is not halved, since a block that reached far past its end would thicken the volume.
        if (finer.grid.size[axis] >= kShortSide / 2 && !(spacing[axis] > 1.5 * finest))
            next.factors[axis] *= 2;
        toSource[axis][axis] = static_cast<double>(next.factors[axis]);
        toSource[3][axis] = (toSource[axis][axis] - 1) / 2;
    }
    next.grid = {reducedSize(source.size, next.factors), source.indexToWorld * toSource};
    return next;
}

}  // namespace

VoxelBox LevelSpec::sourceOf(const VoxelBox& box, const VolumeHeader& header) const {
    VoxelBox read;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        read.origin[axis] = box.origin[axis] * factors[axis];
        read.size[axis] =
            std::min(box.size[axis] * factors[axis], header.levels[source].size[axis] - read.origin[axis]);
    }
    return read;
}

std::vector<LevelSpec> levelsOf(const VolumeHeader& header) {
    std::vector<LevelSpec> levels;
    levels.reserve(header.levels.size() + 6);
    for (const Level& grid : header.levels) levels.push_back({grid, static_cast<int>(levels.size())});
    while (std::ranges::max(levels.back().grid.size) > kShortSide)
        levels.push_back(nextAfter(levels.back(), header.levels.back()));
    return levels;
}

int finestFileLevel(const VolumeHeader& header, std::int64_t voxels) {
    int level = 0;
    while (level + 1 < std::ssize(header.levels) && voxelCount(header.levels[level].size) > voxels) ++level;
    return level;
}

Index3 reducedSize(const Index3& size, const Index3& factors) {
    Index3 reduced{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        reduced[axis] = (size[axis] + factors[axis] - 1) / factors[axis];
    return reduced;
}

}  // namespace voxcast
