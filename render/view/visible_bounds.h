#pragma once

#include <optional>

#include "render/view/resolved_view.h"

// Finding the part of a volume that a view can show, so that only a region need be loaded.
namespace voxcast {

/// A box of a grid's continuous indices, in which voxel i is centred at i.
struct IndexBounds {
    glm::dvec3 low{};
    glm::dvec3 high{};

    /// Returns the smallest box that holds this box once `matrix` has transformed it.
    [[nodiscard]] IndexBounds through(const glm::dmat4& matrix) const;
};

/// Whether the view's slices go on past the volumes' faces.
bool showsOutside(const ViewSettings& settings);

/// Whether the view is a slice or a slab, so that voxels beyond the picture's edges cannot affect it.
bool showsOnlyWhatIsInSight(const ResolvedView& view);

/// Returns the bounds of the voxels of a layer's level 0 that can affect the picture, or nothing if none can.
/// These voxels lie within the cuts and, for a slice or a slab, within sight. The bounds reach past the
/// volume only if showsOutside().
std::optional<IndexBounds> visibleBounds(const ResolvedView& view, const ResolvedLayer& layer);

/// The height of one pixel in the plane of the camera's target.
double pixelSide(const ResolvedView& view);

}  // namespace voxcast
