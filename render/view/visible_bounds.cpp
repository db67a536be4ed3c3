#include "render/view/visible_bounds.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "render/view/cuts.h"

namespace voxcast {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Each plane is moved outwards by this many voxels, which gives a slice some thickness.
constexpr double kSlack = 0.05;
/// This distance, in voxels, is further than any camera can look.
constexpr double kFarOutside = 1e10;

/// Keeps the points p with dot(normal, p) >= offset.
struct HalfSpace {
    glm::dvec3 normal;
    double offset;

    [[nodiscard]] double heightOf(const glm::dvec3& point) const { return glm::dot(normal, point) - offset; }
};

using Polygon = std::vector<glm::dvec3>;

void addSidesOfSight(const ResolvedView& view, std::vector<ClipPlane>& planes) {
    const Camera& camera = view.camera;
    const CameraAxes axes = axesOf(camera);
    const double halfHeight = camera.height ? *camera.height / 2 : std::tan(glm::radians(camera.fov) / 2);
    const double halfWidth = halfHeight * view.settings.size[0] / view.settings.size[1];
    for (const auto& [side, half] : {std::pair(axes.right, halfWidth), std::pair(-axes.right, halfWidth),
                                     std::pair(axes.up, halfHeight), std::pair(-axes.up, halfHeight)}) {
        planes.push_back(camera.height ? ClipPlane{camera.target + side * half, -side}
                                       : ClipPlane{camera.position, axes.forward * half - side});
    }
    if (view.settings.mode != Mode::Slice) return;
    planes.push_back({camera.target, axes.forward});
    planes.push_back({camera.target, -axes.forward});
}

void clip(const Polygon& polygon, const HalfSpace& half, Polygon& kept) {
    kept.clear();
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        const glm::dvec3& from = polygon[i];
        const glm::dvec3& to = polygon[(i + 1) % polygon.size()];
        const double before = half.heightOf(from);
        const double after = half.heightOf(to);
        if (before >= 0) kept.push_back(from);
        if ((before >= 0) != (after >= 0)) kept.push_back(from + (to - from) * (before / (before - after)));
    }
}

/// Returns the bounds of the solid that all the half-spaces keep, which must lie within `radius` of `centre`.
/// It finds the solid's corners by clipping a large square on each plane by all the planes.
std::optional<IndexBounds> boundsOf(const std::vector<HalfSpace>& halves, const glm::dvec3& centre,
                                    double radius) {
    IndexBounds bounds{glm::dvec3(kInfinity), glm::dvec3(-kInfinity)};
    Polygon face;
    Polygon kept;
    for (const HalfSpace& own : halves) {
        const glm::dvec3 middle = centre - own.normal * own.heightOf(centre);
        const glm::dvec3 helper = std::abs(own.normal.x) < 0.5 ? glm::dvec3(1, 0, 0) : glm::dvec3(0, 1, 0);
        const glm::dvec3 u = glm::normalize(glm::cross(own.normal, helper)) * radius;
        const glm::dvec3 v = glm::cross(own.normal, u);
        face = {middle - u - v, middle + u - v, middle + u + v, middle - u + v};
        // The slack keeps a face from being cut away by its own plane, or by an equal one.
        for (const HalfSpace& other : halves) {
            clip(face, {other.normal, other.offset - kSlack}, kept);
            std::swap(face, kept);
        }
        for (const glm::dvec3& corner : face)
            bounds = {glm::min(bounds.low, corner), glm::max(bounds.high, corner)};
    }
    if (bounds.low.x > bounds.high.x) return std::nullopt;
    return bounds;
}

}  // namespace

IndexBounds IndexBounds::through(const glm::dmat4& matrix) const {
    const glm::dvec3 centre(matrix * glm::dvec4((low + high) / 2.0, 1));
    glm::dvec3 reach(0);
    for (int axis = 0; axis < 3; ++axis)
        reach += glm::abs(glm::dvec3(matrix[axis])) * (high[axis] - low[axis]) / 2.0;
    return {centre - reach, centre + reach};
}

bool showsOutside(const ViewSettings& settings) {
    return settings.mode == Mode::Slice && settings.outside != Outside::Empty;
}

bool showsOnlyWhatIsInSight(const ResolvedView& view) {
    return view.settings.mode == Mode::Slice || (isProjection(view.settings.mode) && view.cuts.slab);
}

std::optional<IndexBounds> visibleBounds(const ResolvedView& view, const ResolvedLayer& layer) {
    const Level& grid = layer.volume->header().levels.front();
    const glm::dvec3 size(grid.size[0], grid.size[1], grid.size[2]);
    const glm::dvec3 centre = (size - 1.0) / 2.0;
    const glm::dvec3 reach = showsOutside(view.settings) ? glm::dvec3(kFarOutside) : size / 2.0;

    std::vector<ClipPlane> planes = cuttingPlanes(view.cuts, view.settings.mode, view.camera);
    if (showsOnlyWhatIsInSight(view)) addSidesOfSight(view, planes);

    const glm::dmat4 toWorld = layer.placement * grid.indexToWorld;
    std::vector<HalfSpace> halves;
    for (const ClipPlane& plane : planes) {
        const glm::dvec3 normal = plane.normal * glm::dmat3(toWorld);
        const double length = glm::length(normal);
        const HalfSpace half{normal / length,
                             glm::dot(plane.normal, plane.point - glm::dvec3(toWorld[3])) / length - kSlack};
        const double spread = glm::dot(glm::abs(half.normal), reach);
        if (half.heightOf(centre) < -spread) return std::nullopt;
        if (half.heightOf(centre) < spread) halves.push_back(half);
    }
    if (halves.empty()) return IndexBounds{centre - reach, centre + reach};
    for (int axis = 0; axis < 3; ++axis) {
        glm::dvec3 normal(0);
        normal[axis] = 1;
        halves.push_back({normal, centre[axis] - reach[axis]});
        halves.push_back({-normal, -centre[axis] - reach[axis]});
    }
    return boundsOf(halves, centre, glm::length(reach) + 1);
}

double pixelSide(const ResolvedView& view) {
    const Camera& camera = view.camera;
    const double atTarget =
        2 * std::tan(glm::radians(camera.fov) / 2) * glm::distance(camera.position, camera.target);
    return camera.height.value_or(atTarget) / view.settings.size[1];
}

}  // namespace voxcast
