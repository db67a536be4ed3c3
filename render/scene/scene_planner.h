#pragma once

#include <optional>
#include <vector>

#include "render/cache/texture_spec.h"
#include "render/view/visible_bounds.h"

namespace voxcast {

struct PlannedTexture : TextureSpec {
    /// Any resident box that holds this one draws the same picture.
    VoxelBox needed;
};

/// One way to draw a view.
struct ScenePlan {
    int level = 0;
    /// One for each of the view's voxels().
    std::vector<PlannedTexture> textures;
    /// All that a frame takes of the budget, and how much of that is for its tables and maps.
    std::size_t bytes = 0;
    std::size_t workingBytes = 0;

    [[nodiscard]] bool isWhole() const;
    [[nodiscard]] bool fitsTextures() const;
    [[nodiscard]] bool fits(std::size_t room) const { return bytes <= room && fitsTextures(); }
};

/// Works out the levels and boxes that a view can be drawn from. It knows nothing of what is resident.
class ScenePlanner {
public:
    /// It borrows `view`.
    ScenePlanner(const ResolvedView& view, std::size_t budget);

    [[nodiscard]] ScenePlan whole(int level) const;
    /// Only what the view can show, and with `roomy` enough around it for small moves.
    ScenePlan region(int level, bool roomy);

    /// The level that the view names, or else the finest from `first` on that fits `room`: whole if it can
    /// be, and otherwise a region. Where none fits, the least there is.
    ScenePlan finest(std::size_t room, int first = 0);
    /// The same without regions, for a view that names no level.
    [[nodiscard]] ScenePlan finestWhole(std::size_t room, int first = 0) const;

    /// The finest level that is quick to load whole, or after which none is quicker.
    [[nodiscard]] int quickLevel() const;

    /// Such as "level 0 of 'x' needs 2.0 GiB, and the memory budget (--memory) is 1.0 GiB".
    [[nodiscard]] std::string whyNot(const ScenePlan& plan) const;
    /// Such as "drawn reduced to 512x512x256 (level 1), since level 0 of 'x' needs ...".
    [[nodiscard]] std::string whyReduced(const ScenePlan& plan) const;

private:
    void addUpBytes(ScenePlan& plan) const;
    [[nodiscard]] bool isFinerThanPixels(const ScenePlan& plan) const;

    const ResolvedView& view_;
    std::size_t budget_;
    std::vector<Voxels> voxels_;
    /// For each of `voxels_`.
    std::vector<std::vector<LevelSpec>> levels_;
    /// For each layer, once a region is asked for.
    std::vector<std::optional<IndexBounds>> visible_;
};

bool holds(const VoxelBox& outer, const VoxelBox& inner);

}  // namespace voxcast
