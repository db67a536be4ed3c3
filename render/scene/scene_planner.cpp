#include "render/scene/scene_planner.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>
#include <glm/matrix.hpp>

#include "render/base/bytes.h"
#include "render/cache/occlusion_layout.h"
#include "render/cache/resident_mesh.h"
#include "render/cache/resource_cache.h"
#include "render/volume/geometry.h"

namespace voxcast {
namespace {

/// How many voxels from a sample interpolation, gradients and the smoothing of labels reach, on a slice and
/// in the other modes.
constexpr double kSliceMargin = 2.5;
constexpr double kMargin = 6;
/// The sizes of the largest transfer tables, for 8-bit values and for all others.
constexpr std::size_t kByteTableBytes = 4 << 10;
constexpr std::size_t kTableBytes = 800 << 10;

VoxelBox boxAround(const IndexBounds& bounds, double margin, const Index3& size, bool folds) {
    VoxelBox box{.size = size};
    for (int axis = 0; axis < 3; ++axis) {
        const auto last = static_cast<double>(size[axis] - 1);
        const double low = std::ceil(bounds.low[axis] - margin);
        const double high = std::floor(bounds.high[axis] + margin);
        // A slice that repeats or mirrors the volume past a face may need the whole axis.
        if (!(low <= high) || (folds && (low < 0 || high > last))) continue;
        box.origin[axis] = static_cast<std::int64_t>(std::clamp(low, 0.0, last));
        box.size[axis] = static_cast<std::int64_t>(std::clamp(high, 0.0, last)) - box.origin[axis] + 1;
    }
    return box;
}

IndexBounds boundsOf(const VoxelBox& box) {
    const glm::dvec3 low = glm::dvec3(box.origin[0], box.origin[1], box.origin[2]) - 0.5;
    return {low, low + glm::dvec3(box.size[0], box.size[1], box.size[2])};
}

/// Grows a box to a coarse lattice, so that nearby views arrive at the same box.
VoxelBox snapped(VoxelBox box, const Index3& size) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const auto grain = std::max<std::int64_t>(
            8, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(box.size[axis] / 8)));
        const std::int64_t end = (box.origin[axis] + box.size[axis] + grain / 2 + grain - 1) / grain * grain;
        box.origin[axis] = std::max<std::int64_t>(0, box.origin[axis] - grain / 2) / grain * grain;
        box.size[axis] = std::min(end, size[axis]) - box.origin[axis];
    }
    return box;
}

const PlannedTexture& largestOf(const ScenePlan& plan) {
    return *std::ranges::max_element(plan.textures, {},
                                     [](const auto& texture) { return voxelCount(texture.box.size); });
}

/// Returns the bytes of the occlusion grids at the plan's level, or with meshes the most that they can take.
std::size_t shadowBytes(const ResolvedView& view, const ScenePlan& plan) {
    if (!castsShadows(view.settings) || view.layers.empty()) return 0;
    double voxelSide = view.diameter;
    for (std::size_t i = 0; i < view.layers.size(); ++i) {
        const glm::dmat3 voxel(view.layers[i].placement * plan.textures[i].levelSpec.grid.indexToWorld);
        voxelSide = std::min(voxelSide, std::cbrt(std::abs(glm::determinant(voxel))));
    }
    if (view.meshes.empty()) return occlusionGridFor(view.extent, voxelSide).count() * sizeof(float);
    // Meshes widen the grid, and add one of their own depths. Paths need a third, of the meshes' shadows
    // alone.
    const glm::dvec3 widest(2 * std::max({view.extent.x, view.extent.y, view.extent.z}) + voxelSide);
    return (isPathTraced(view.settings) ? 3 : 2) * occlusionGridFor(widest, voxelSide).count() *
           sizeof(float);
}

}  // namespace

bool ScenePlan::isWhole() const {
    return std::ranges::all_of(textures, &TextureSpec::isWhole);
}

bool ScenePlan::fitsTextures() const {
    return std::ranges::all_of(textures, [](const TextureSpec& texture) {
        return std::ranges::max(texture.box.size) <= kMaxTextureSide;
    });
}

ScenePlanner::ScenePlanner(const ResolvedView& view, std::size_t budget)
    : view_(view), budget_(budget), voxels_(view.voxels()) {
    levels_.reserve(voxels_.size());
    for (const Voxels& voxels : voxels_) levels_.push_back(levelsOf(voxels.volume->header()));
}

ScenePlan ScenePlanner::whole(int level) const {
    ScenePlan plan{level};
    plan.textures.reserve(voxels_.size());
    for (std::size_t i = 0; i < voxels_.size(); ++i) {
        Voxels voxels = voxels_[i];
        voxels.level = view_.ownLevel(level, levels_[i].size());
        const LevelSpec& levelSpec = levels_[i][voxels.level];
        const VoxelBox box{.size = levelSpec.grid.size};
        plan.textures.push_back({{std::move(voxels), levelSpec, box}, box});
    }
    addUpBytes(plan);
    return plan;
}

ScenePlan ScenePlanner::region(int level, bool roomy) {
    for (std::size_t i = visible_.size(); i < view_.layers.size(); ++i)
        visible_.push_back(visibleBounds(view_, view_.layers[i]));
    const ViewSettings& settings = view_.settings;
    const bool folds = showsOutside(settings) && settings.outside != Outside::Clamp;
    const double margin = settings.mode == Mode::Slice ? kSliceMargin : kMargin;

    ScenePlan plan = whole(level);
    std::size_t nextMask = view_.layers.size();
    for (std::size_t i = 0; i < view_.layers.size(); ++i) {
        const ResolvedLayer& layer = view_.layers[i];
        PlannedTexture& texture = plan.textures[i];
        const Level& grid = texture.levelSpec.grid;
        const glm::dmat4 fromFull = glm::inverse(grid.indexToWorld) * levels_[i].front().grid.indexToWorld;
        texture.needed =
            visible_[i] ? boxAround(visible_[i]->through(fromFull), margin, grid.size, folds) : VoxelBox{};
        if (!layer.mask) continue;
        PlannedTexture& mask = plan.textures[nextMask++];
        const Level& maskGrid = mask.levelSpec.grid;
        const glm::dmat4 toMask =
            glm::inverse(layer.mask->placement * maskGrid.indexToWorld) * layer.placement * grid.indexToWorld;
        mask.needed = visible_[i]
                          ? boxAround(boundsOf(texture.needed).through(toMask), margin, maskGrid.size, false)
                          : VoxelBox{};
    }
    for (PlannedTexture& texture : plan.textures) {
        texture.box = voxelCount(texture.needed.size) > 0 ? texture.needed : VoxelBox{.size = {1, 1, 1}};
        if (roomy) texture.box = snapped(texture.box, texture.levelSpec.grid.size);
    }
    addUpBytes(plan);
    return plan;
}

void ScenePlanner::addUpBytes(ScenePlan& plan) const {
    // A pyramid's level 0 may be far larger than any memory, and the sum must not wrap around.
    constexpr std::int64_t kCountless = std::int64_t{1} << 54;
    std::size_t tables = 0;
    std::size_t maps = 0;
    plan.bytes = 0;
    for (auto texture = plan.textures.begin(); texture != plan.textures.end(); ++texture) {
        const auto isSame = [&](const PlannedTexture& other) {
            return static_cast<const Voxels&>(other) == *texture && holds(other.box, texture->box) &&
                   holds(texture->box, other.box);
        };
        if (voxelCount(texture->box.size) > kCountless) {
            plan.bytes += kCountless;
            continue;
        }
        if (std::none_of(plan.textures.begin(), texture, isSame)) plan.bytes += texture->bytes();
        tables += byteSize(texture->volume->header().type) == 1 ? kByteTableBytes : kTableBytes;
        maps += texture->cells() * (texture->ids ? 2 : 1);
    }
    for (auto placed = view_.meshes.begin(); placed != view_.meshes.end(); ++placed) {
        if (std::ranges::find(view_.meshes, placed->mesh, &ResolvedMesh::mesh) == placed)
            plan.bytes += residentBytesOf(*placed->mesh);
    }
    // Most tables are far below the largest size, so they count for at most an eighth of the budget. A frame
    // that finds no room for a table is tried again with room for the largest, and at last at a coarser
    // level.
    plan.workingBytes = maps + shadowBytes(view_, plan) + std::min(tables, budget_ / 8);
    plan.bytes += plan.workingBytes;
    plan.largestExcess = tables - std::min(tables, budget_ / 8);
}

// Whether a large slice's voxels are at most half a pixel wide. Without this check, a wide view of a very
// large slice would load gigabytes that no pixel can show.
bool ScenePlanner::isFinerThanPixels(const ScenePlan& plan) const {
    if (view_.settings.mode != Mode::Slice || view_.requestedLevel || plan.textures.empty()) return false;
    if (voxelCount(largestOf(plan).box.size) <= kQuickVoxels) return false;
    for (std::size_t i = 0; i < view_.layers.size(); ++i) {
        const Level& grid = plan.textures[i].levelSpec.grid;
        const Level placed{grid.size, view_.layers[i].placement * grid.indexToWorld};
        if (2 * finestSpacingOf(placed) <= pixelSide(view_)) return true;
    }
    return false;
}

ScenePlan ScenePlanner::finest(std::size_t room, int first) {
    const int last = view_.requestedLevel.value_or(view_.levelCount - 1);
    for (int level = view_.requestedLevel.value_or(std::min(first, last));; ++level) {
        if (ScenePlan plan = whole(level); plan.fits(room)) return plan;
        ScenePlan plan = region(level, true);
        if (!plan.fits(room)) plan = region(level, false);
        if (level == last || (plan.fits(room) && !isFinerThanPixels(plan))) return plan;
    }
}

ScenePlan ScenePlanner::finestWhole(std::size_t room, int first) const {
    for (int level = std::min(first, view_.levelCount - 1);; ++level) {
        if (ScenePlan plan = whole(level); plan.fits(room) || level == view_.levelCount - 1) return plan;
    }
}

int ScenePlanner::quickLevel() const {
    int level = 0;
    for (std::size_t i = 0; i < voxels_.size(); ++i) {
        const int own = surveyedLevel(voxels_[i].volume->header());
        if (own > 0) level = std::max(level, own + view_.levelCount - static_cast<int>(levels_[i].size()));
    }
    return level;
}

std::string ScenePlanner::whyNot(const ScenePlan& plan) const {
    const std::string& id = plan.textures.empty() ? view_.volume->id : largestOf(plan).volume->id;
    if (!plan.fitsTextures()) {
        return fmt::format("level {} of '{}' passes a texture's limit of {} voxels a side", plan.level, id,
                           kMaxTextureSide);
    }
    return fmt::format("level {} of '{}'{} needs {}, and the memory budget (--memory) is {}{}", plan.level,
                       id, view_.meshes.empty() ? "" : " with its meshes", describeBytes(plan.bytes),
                       describeBytes(budget_), plan.bytes > budget_ ? "" : ", of which too little is free");
}

std::string ScenePlanner::whyReduced(const ScenePlan& plan) const {
    const Index3& size = largestOf(plan).levelSpec.grid.size;
    return fmt::format("drawn reduced to {}x{}x{} (level {}), since {}", size[0], size[1], size[2],
                       plan.level, whyNot(whole(0)));
}

bool holds(const VoxelBox& outer, const VoxelBox& inner) {
    for (std::size_t axis = 0; axis < 3 && voxelCount(inner.size) > 0; ++axis) {
        if (inner.origin[axis] < outer.origin[axis] ||
            inner.origin[axis] + inner.size[axis] > outer.origin[axis] + outer.size[axis]) {
            return false;
        }
    }
    return true;
}

}  // namespace voxcast
