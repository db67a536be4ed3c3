#pragma once

#include <functional>

#include "render/cache/resident_texture.h"
#include "render/frame/leaser.h"

namespace voxcast {

/// The labels of a texture that count in a boundary.
struct LabelChoice {
    /// This is equal for two choices that are sure to count the same labels.
    Ingredients key;
    std::function<bool(std::int64_t label)> counts;
    bool isMask = false;
    bool blocky = false;
};

/// Collects a job's boundaries, and leases the tables, maps and surfaces that they use. All of those depend
/// only on which labels count, so they outlast a change of colour or opacity.
class BoundaryBuilder {
public:
    /// Rays that are not `followed` through the boundaries, as on a slice, need no maps or surfaces.
    BoundaryBuilder(Lane& lane, const Leaser& leaser, bool followed, bool skipsEmptySpace)
        : lane_(lane), leaser_(leaser), followed_(followed), skipsEmptySpace_(skipsEmptySpace) {}

    /// Returns a set of the one boundary. Layers with the same mask share theirs. `grid` is the texture in
    /// its place.
    kernels::BoundarySet add(const ResidentTexture& texture, const kernels::Grid& grid,
                             const LabelChoice& choice);

    /// Stores the smooth surfaces for which there is room, and returns whether that was all of them.
    bool storeSurfaces();

    /// Gives the job the boundaries as they are now.
    void attachTo(kernels::Job& job) const;

    /// This is equal for two builders whose boundaries are the same.
    [[nodiscard]] Ingredients matter() const;

    /// The longest side of any voxel under a smooth surface, in scene space, or 0 if there is none.
    [[nodiscard]] float longestSmoothedSide() const;

private:
    struct Entry {
        kernels::Boundary boundary;
        const ResidentTexture* texture;
        /// The first names the parts in the texture, and the second names them in their place in the scene.
        Ingredients parts;
        Ingredients placed;
        std::size_t surfaceCells = 0;
    };

    Lane& lane_;
    Leaser leaser_;
    bool followed_;
    bool skipsEmptySpace_;
    std::vector<Entry> entries_;
};

}  // namespace voxcast
