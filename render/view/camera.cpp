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
    const bool flat = extent.z < (volume.lps ? 0.2 : 0.35) * std::min(extent.x, extent.y);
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

/// Finds how wide a camera's view must be for some points to lie in the picture, and clear of its overlays.
class Framing {
public:
    Framing(std::span<const glm::dvec3> corners, const std::array<int, 2>& size, std::span<const Area> taken)
        : corners_(corners), aspect_(static_cast<double>(size[0]) / size[1]) {
        for (const Area& area : taken) {
            if (auto fences = fencesBefore(area, {size[0], size[1]}); !fences.empty())
                fencesByArea_.push_back(std::move(fences));
        }
    }

    /// How far behind its target the camera must stand.
    [[nodiscard]] double distance(const Camera& camera, const CameraAxes& axes) const {
        constexpr double kMargin = 1.02;
        const double slope = std::tan(glm::radians(camera.fov) / 2) / kMargin;
        double distance =
            least(camera, axes, [&](double reach, double depth) { return reach / slope - depth; });
        // Even where all is in view from the target itself, the camera must stand somewhere else.
        const glm::dvec3 centre = centreOf(corners_);
        for (const glm::dvec3& corner : corners_)
            distance = std::max(distance, glm::distance(corner, centre));
        return distance;
    }

    /// How high an orthographic camera's picture must be.
    [[nodiscard]] double height(const Camera& camera, const CameraAxes& axes) const {
        return least(camera, axes, [](double reach, double /*depth*/) { return 2 * reach; });
    }

private:
    /// A straight line across the picture. Points count right and up from the picture's centre, in halves of
    /// its height, and one lies on the line if its dot product with the fence is 1.
    using Fence = glm::dvec2;

    /// Returns lines of many slopes that each just part `area` from the picture's centre. With a slanting
    /// one, a round head can come much closer to an overlay in a corner than a box can.
    static std::vector<Fence> fencesBefore(const Area& area, const glm::dvec2& picture) {
        constexpr int kDegreesApart = 15;
        // Overlays that fill most of a tiny picture must not shrink its content to nothing.
        const double nearest = 0.2 * std::min(picture.x / picture.y, 1.0);
        const glm::dvec2 centre = (2.0 * area.centre() - picture) / glm::dvec2(picture.y, -picture.y);
        std::vector<Fence> fences;
        for (int degrees = 0; degrees < 360; degrees += kDegreesApart) {
            const double angle = glm::radians<double>(degrees);
            const glm::dvec2 normal(std::cos(angle), std::sin(angle));
            const double gap = glm::dot(normal, centre) - glm::dot(glm::abs(normal), area.size() / picture.y);
            if (gap > 0) fences.push_back(normal / std::max(gap, nearest));
        }
        return fences;
    }

    /// Returns the least value that serves every corner. `needOf` gives a corner's own need from its depth
    /// beyond the target and its reach, which is half the height of a picture that just has room for it.
    template <typename NeedOf>
    [[nodiscard]] double least(const Camera& camera, const CameraAxes& axes, const NeedOf& needOf) const {
        const auto greatestNeed = [&](const auto& reachOf) {
            double need = 0;
            for (const glm::dvec3& corner : corners_) {
                const glm::dvec3 offset = corner - camera.target;
                const glm::dvec2 across(glm::dot(offset, axes.right), glm::dot(offset, axes.up));
                need = std::max(need, needOf(reachOf(across), glm::dot(offset, axes.forward)));
            }
            return need;
        };
        double need = greatestNeed(
            [&](const glm::dvec2& at) { return std::max(std::abs(at.y), std::abs(at.x) / aspect_); });
        for (const std::vector<Fence>& fences : fencesByArea_) {
            // Any one fence that has all the corners on its near side keeps them off the area.
            double easiest = HUGE_VAL;
            for (const Fence& fence : fences) {
                easiest = std::min(easiest,
                                   greatestNeed([&](const glm::dvec2& at) { return glm::dot(at, fence); }));
            }
            need = std::max(need, easiest);
        }
        return need;
    }

    std::span<const glm::dvec3> corners_;
    double aspect_;
    std::vector<std::vector<Fence>> fencesByArea_;
};

CameraAxes axesOf(const Orientation& orientation) {
    const glm::dvec3 forward = glm::normalize(orientation.forward);
    const glm::dvec3 right = glm::normalize(glm::cross(forward, glm::normalize(orientation.up)));
    return {forward, right, glm::cross(right, forward)};
}

/// Moves the camera back, and widens it if it is orthographic, until the framing holds during a full orbit.
Camera fittedToOrbit(Camera camera, const Framing& framing) {
    double distance = 0;
    for (int degrees = 0; degrees < 360; degrees += 5) {
        const CameraAxes axes = voxcast::axesOf(orbited(camera, degrees));
        distance = std::max(distance, framing.distance(camera, axes));
        if (camera.height) camera.height = std::max(*camera.height, framing.height(camera, axes));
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
                     std::span<const glm::dvec3> corners, std::span<const Area> taken) {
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
    const Framing framing(corners, settings.size, taken);
    camera.position =
        request.position ? *request.position : camera.target - axes.forward * framing.distance(camera, axes);
    if (request.position || request.height) return camera;
    if (isFlat(settings.mode) && !request.fov) camera.height = framing.height(camera, axes);
    return request.orbits ? fittedToOrbit(camera, framing) : camera;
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
