#pragma once

#include <optional>
#include <span>

#include "render/view/view.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

struct Camera {
    glm::dvec3 position{};
    glm::dvec3 target{};
    glm::dvec3 up{};
    /// Vertical, in degrees. Unused where there is a height.
    double fov = 30;
    /// Makes the camera orthographic.
    std::optional<double> height;
};

/// Unit vectors at right angles.
struct CameraAxes {
    glm::dvec3 forward;
    glm::dvec3 right;
    glm::dvec3 up;
};

CameraAxes axesOf(const Camera& camera);

/// Fills in what `request` leaves open so that `corners` fit the picture, seen from the side that suits
/// `volume` and the mode. Throws where the camera has no orientation.
Camera resolveCamera(const CameraRequest& request, const VolumeHeader& volume, const ViewSettings& settings,
                     std::span<const glm::dvec3> corners);

/// The camera turned about the line through its target along `up`.
Camera orbited(Camera camera, double degrees);

glm::dvec3 centreOf(std::span<const glm::dvec3> points);

}  // namespace voxcast
