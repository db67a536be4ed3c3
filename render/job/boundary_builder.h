#pragma once

#include <functional>

#include "render/cache/resident_texture.h"
#include "render/job/leaser.h"
#include "render/look/label_subset.h"

namespace voxcast {

/// Gives the set of SurfaceBricks for some labels of a texture in bricks, or 0 to have them drawn as blocks.
using SurfaceSets = std::function<int(const ResidentTexture& texture, const LabelSubset& labels)>;

/// Collects a job's boundaries, and leases the tables, maps and surfaces that they use. All of those depend
/// only on which labels count, so they outlast a change of colour or opacity.
class BoundaryBuilder {
public:
    /// Rays that are not `followed` through the boundaries, as on a slice, need no maps or surfaces.
    BoundaryBuilder(Lane& lane, const Leaser& leaser, bool followed, bool skipsEmptySpace,
                    SurfaceSets surfaceSets)
        : lane_(lane),
          leaser_(leaser),
          followed_(followed),
          skipsEmptySpace_(skipsEmptySpace),
          surfaceSets_(std::move(surfaceSets)) {}

    /// Returns a set of the one boundary. Layers with the same mask share theirs. `grid` is the texture in
    /// its place.
    kernels::BoundarySet add(const ResidentTexture& texture, const kernels::Grid& grid,
                             const LabelSubset& labels, bool blocky);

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
    SurfaceSets surfaceSets_;
    std::vector<Entry> entries_;
};

}  // namespace voxcast
