#include "render/view/camera.h"

#include <algorithm>
#include <cmath>

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "render/base/error.h"
#include "render/volume/geometry.h"

namespace voxcast {
namespace {

struct Orientation {
    glm::dvec3 forward;
    glm::dvec3 up;
};

Orientation defaultOrientation(const VolumeHeader& volume, Mode mode) {
    const Level& grid = volume.levels.front();
    const glm::dvec3 extent = extentOf(grid);
    const bool flat = extent.z < (volume.lps ? 0.1 : 0.35) * std::min(extent.x, extent.y);
    if (flat || mode == Mode::Slice || (isProjection(mode) && !volume.lps)) {
        // The volume's planes are seen face on, with their rows running down as in an image.
        const glm::dvec3 x(grid.indexToWorld[0]);
        const glm::dvec3 y(grid.indexToWorld[1]);
        if (!volume.lps) return {glm::normalize(glm::cross(x, y)), -glm::normalize(y)};
        // A patient's axial planes are seen from the feet, and sagittal planes from the left.
        const glm::dvec3 normal = glm::normalize(glm::cross(x, y));
        if (std::abs(normal.z) > 0.7) return {{0, 0, 1}, {0, -1, 0}};
        if (std::abs(normal.x) > 0.7) return {{-1, 0, 0}, {0, 0, 1}};
    }
    if (volume.lps) return {{0, 1, 0}, {0, 0, 1}};
    return {glm::normalize(glm::dvec3(-0.5, 1, -0.4)), {0, 0, 1}};
}

bool parallel(const glm::dvec3& a, const glm::dvec3& b) {
    return !(glm::length(glm::cross(glm::normalize(a), glm::normalize(b))) > 1e-9);
}

/// Returns half the height of a picture that just holds a point at `offset` from its centre.
double reachOf(const glm::dvec3& offset, const CameraAxes& axes, double aspect) {
    return std::max(std::abs(glm::dot(offset, axes.up)), std::abs(glm::dot(offset, axes.right)) / aspect);
}

/// How far behind its target the camera must stand to see every corner.
double fittingDistance(const Camera& camera, const CameraAxes& axes, std::span<const glm::dvec3> corners,
                       double aspect) {
    constexpr double kMargin = 1.02;
    const double slope = std::tan(glm::radians(camera.fov) / 2) / kMargin;
    const glm::dvec3 centre = centreOf(corners);
    double distance = 0;
    for (const glm::dvec3& corner : corners) {
        const glm::dvec3 offset = corner - camera.target;
        // Even where all is in view from the target itself, the camera must stand somewhere else.
        distance = std::max(distance, glm::distance(corner, centre));
        distance = std::max(distance, reachOf(offset, axes, aspect) / slope - glm::dot(offset, axes.forward));
    }
    return distance;
}

CameraAxes axesOf(const Orientation& orientation) {
    const glm::dvec3 forward = glm::normalize(orientation.forward);
    const glm::dvec3 right = glm::normalize(glm::cross(forward, glm::normalize(orientation.up)));
    return {forward, right, glm::cross(right, forward)};
}

/// Moves the camera back, and widens it if it is orthographic, until `corners` stay in the picture during a
/// full orbit.
Camera fittedToOrbit(Camera camera, std::span<const glm::dvec3> corners, double aspect) {
    double distance = 0;
    for (int degrees = 0; degrees < 360; degrees += 5) {
        const CameraAxes axes = voxcast::axesOf(orbited(camera, degrees));
        distance = std::max(distance, fittingDistance(camera, axes, corners, aspect));
        for (const glm::dvec3& corner : corners) {
            if (camera.height)
                camera.height = std::max(*camera.height, 2 * reachOf(corner - camera.target, axes, aspect));
        }
    }
    camera.position = camera.target - voxcast::axesOf(camera).forward * distance;
    return camera;
}

}  // namespace

CameraAxes axesOf(const Camera& camera) {
    return axesOf(Orientation{camera.target - camera.position, camera.up});
}

glm::dvec3 centreOf(std::span<const glm::dvec3> points) {
    glm::dvec3 low = points.front();
    glm::dvec3 high = low;
    for (const glm::dvec3& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = std::min(low[axis], point[axis]);
            high[axis] = std::max(high[axis], point[axis]);
        }
    }
    return (low + high) / 2.0;
}

Camera resolveCamera(const CameraRequest& request, const VolumeHeader& volume, const ViewSettings& settings,
                     std::span<const glm::dvec3> corners) {
    const double aspect = static_cast<double>(settings.size[0]) / settings.size[1];
    Camera camera{.target = request.target.value_or(centreOf(corners)),
                  .height = request.height,
                  .aperture = request.aperture,
                  .focus = request.focus};
    camera.fov = request.fov.value_or(camera.fov);

    const Orientation usual = defaultOrientation(volume, settings.mode);
    Orientation orientation{request.position ? camera.target - *request.position : usual.forward,
                            request.up.value_or(usual.up)};
    if (!(glm::length(orientation.forward) > 0)) {
        fail(ErrorKind::BadView, "camera.position: must differ from camera.target");
    }
    if (!(glm::length(orientation.up) > 0)) fail(ErrorKind::BadView, "camera.up: must not be zero");
    if (parallel(orientation.forward, orientation.up)) {
        if (request.position && request.up) {
            fail(ErrorKind::BadView, "camera.up: must not lie along the line from position to target");
        }
        if (request.up) {
            orientation.forward = -usual.up;
        } else {
            orientation.up = volume.lps ? glm::dvec3(0, -1, 0) : glm::dvec3(0, 1, 0);
            if (parallel(orientation.forward, orientation.up)) orientation.up = {0, 0, 1};
        }
    }

    const CameraAxes axes = axesOf(orientation);
    camera.up = orientation.up;
    camera.position = request.position
                          ? *request.position
                          : camera.target - axes.forward * fittingDistance(camera, axes, corners, aspect);
    if (isFlat(settings.mode) && !request.position && !request.fov && !request.height) {
        camera.height = 0;
        for (const glm::dvec3& corner : corners) {
            camera.height = std::max(*camera.height, 2 * reachOf(corner - camera.target, axes, aspect));
        }
    }
    return request.orbits && !request.position && !request.height ? fittedToOrbit(camera, corners, aspect)
                                                                  : camera;
}

Camera orbited(Camera camera, double degrees) {
    const glm::dvec3 axis = glm::normalize(camera.up);
    const glm::dvec3 offset = camera.position - camera.target;
    const glm::dvec3 along = axis * glm::dot(offset, axis);
    const double angle = glm::radians(degrees);
    camera.position = camera.target + along + (offset - along) * std::cos(angle) +
                      glm::cross(axis, offset) * std::sin(angle);
    return camera;
}

}  // namespace voxcast
