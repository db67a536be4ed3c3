#pragma once

#include <array>
#include <optional>

#include "render/view/resolved_view.h"

namespace voxcast {

/// Says where points of the world lie in a view's picture, in pixels from its top left corner.
class Projection {
public:
    explicit Projection(const ResolvedView& view);

    /// The world length that one pixel covers at the target's depth.
    [[nodiscard]] double worldPerPixel() const { return worldPerPixel_; }

    /// Gives nothing for a point that is outside the picture or behind the camera.
    [[nodiscard]] std::optional<glm::dvec2> pixelOf(const glm::dvec3& point) const;

    /// Returns the ends of the part of a line that is in the picture, in the line's own order.
    [[nodiscard]] std::optional<std::array<glm::dvec2, 2>> partOf(const glm::dvec3& from,
                                                                  const glm::dvec3& to) const;

    /// Whether a point lies in the slice or the slab. Any other picture has all depths.
    [[nodiscard]] bool hasDepthOf(const glm::dvec3& point) const;

private:
    /// Returns a point's offset from the target, right and down in pixels, and its depth from the camera as a
    /// multiple of the target's.
    [[nodiscard]] glm::dvec3 seen(const glm::dvec3& point) const;
    [[nodiscard]] double shrinkageAt(const glm::dvec3& seen) const { return camera_.height ? 1 : seen.z; }

    Camera camera_;
    CameraAxes axes_;
    glm::dvec2 size_;
    double worldPerPixel_;
    std::optional<double> thickness_;
};

}  // namespace voxcast
