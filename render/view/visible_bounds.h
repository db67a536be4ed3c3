#pragma once

#include <optional>

#include "render/view/resolved_view.h"

namespace voxcast {

/// A box of a grid's continuous indices, in which voxel i is centred at i.
struct IndexBounds {
    glm::dvec3 low{};
    glm::dvec3 high{};

    /// The least box that holds this one after `matrix`.
    [[nodiscard]] IndexBounds through(const glm::dmat4& matrix) const;
};

/// Whether the view's slices go on past the volumes' faces.
bool showsOutside(const ViewSettings& settings);

/// Whether it is a slice or a slab, which nothing beside the picture's edges can affect.
bool showsOnlyWhatIsInSight(const ResolvedView& view);

/// Where in its level 0 a layer can affect the picture: within the cuts and, for a slice or a slab, within
/// sight. They lie within the volume unless the view shows what is outside. Nothing where it cannot.
std::optional<IndexBounds> visibleBounds(const ResolvedView& view, const ResolvedLayer& layer);

/// The height of one pixel in the plane of the camera's target.
double pixelSide(const ResolvedView& view);

}  // namespace voxcast
