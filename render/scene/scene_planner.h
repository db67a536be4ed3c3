#pragma once

#include <optional>
#include <vector>

#include "render/cache/texture_spec.h"
#include "render/view/visible_bounds.h"

namespace voxcast {

/// A texture that a plan calls for.
struct PlannedTexture : TextureSpec {
    /// The region that the view needs. Any resident texture whose box holds it draws the same picture.
    VoxelBox needed;
};

/// One way to draw a view: a level, and the textures to load at that level.
struct ScenePlan {
    int level = 0;
    /// There is one texture for each entry of the view's voxels().
    std::vector<PlannedTexture> textures;
    /// `bytes` is all that a frame takes of the budget. `workingBytes` is the part for its tables and maps.
    std::size_t bytes = 0;
    std::size_t workingBytes = 0;
    /// How many more bytes the tables take if each is as large as a table can be.
    std::size_t largestExcess = 0;

    [[nodiscard]] bool isWhole() const;
    [[nodiscard]] bool fitsTextures() const;
    [[nodiscard]] bool fits(std::size_t room) const { return bytes <= room && fitsTextures(); }
};

/// Works out the levels and regions that a view can be drawn from. It knows nothing of what is resident.
class ScenePlanner {
public:
    /// `view` must outlive the planner.
    ScenePlanner(const ResolvedView& view, std::size_t budget);

    [[nodiscard]] ScenePlan whole(int level) const;
    /// Plans only the regions that the view can show. `roomy` adds enough around them for small moves.
    ScenePlan region(int level, bool roomy);

    /// Plans the level that the view names, or else the finest level from `first` on that fits `room`. The
    /// plan is whole if that fits, and otherwise has regions. If nothing fits, it returns the smallest plan.
    ScenePlan finest(std::size_t room, int first = 0);
    /// Does what finest() does but never plans regions. The view must not name a level.
    [[nodiscard]] ScenePlan finestWhole(std::size_t room, int first = 0) const;

    /// Returns the finest level that is quick to load whole, or the level after which none is quicker.
    [[nodiscard]] int quickLevel() const;

    /// Says why a plan does not fit, such as "level 0 of 'x' needs 2.0 GiB, and the memory budget (--memory)
    /// is 1.0 GiB".
    [[nodiscard]] std::string whyNot(const ScenePlan& plan) const;
    /// Says why a plan is coarse, such as "drawn reduced to 512x512x256 (level 1), since level 0 of 'x' needs
    /// ...".
    [[nodiscard]] std::string whyReduced(const ScenePlan& plan) const;

private:
    void addUpBytes(ScenePlan& plan) const;
    [[nodiscard]] bool isFinerThanPixels(const ScenePlan& plan) const;

    const ResolvedView& view_;
    std::size_t budget_;
    std::vector<Voxels> voxels_;
    /// The levels of each entry of `voxels_`.
    std::vector<std::vector<LevelSpec>> levels_;
    /// Each layer's visibleBounds(), computed by the first call of region().
    std::vector<std::optional<IndexBounds>> visible_;
};

bool holds(const VoxelBox& outer, const VoxelBox& inner);

}  // namespace voxcast
