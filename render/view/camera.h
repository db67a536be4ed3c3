#pragma once

#include <optional>
#include <span>

#include "render/view/area.h"
#include "render/view/view.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// A camera in world coordinates, with every default filled in.
struct Camera {
    glm::dvec3 position{};
    glm::dvec3 target{};
    glm::dvec3 up{};
    /// The vertical field of view in degrees. It is unused if `height` is set.
    double fov = 30;
    /// If this is set, the camera is orthographic, and the picture is this high in world units.
    std::optional<double> height;
    /// The angle in degrees that the lens takes up, seen from the plane in focus. At 0 everything is sharp.
    double aperture = 0;
    /// The distance to the plane in focus. Without it, that plane passes through the target.
    std::optional<double> focus;
};

/// The camera's axes, as unit vectors at right angles.
struct CameraAxes {
    glm::dvec3 forward;
    glm::dvec3 right;
    glm::dvec3 up;
};

CameraAxes axesOf(const Camera& camera);

/// Fills in what `request` leaves open so that `corners` fit the picture, seen from the side that suits
/// `volume` and the mode. What lies between the corners stays clear of the areas `taken` by overlays. Throws
/// where the camera has no orientation.
Camera resolveCamera(const CameraRequest& request, const VolumeHeader& volume, const ViewSettings& settings,
                     std::span<const glm::dvec3> corners, std::span<const Area> taken);

/// Returns the camera rotated about the line through its target along `up`.
Camera orbited(Camera camera, double degrees);

glm::dvec3 centreOf(std::span<const glm::dvec3> points);

}  // namespace voxcast
