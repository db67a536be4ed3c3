#pragma once

#include <vector>

#include <glm/glm.hpp>

#include "render/volume/mesh.h"

// The outlines of meshes on a slice. They are computed on the CPU because a shader would miss a wall at right
// angles to the slice, which covers no pixel.
namespace voxcast {

struct LineSegment {
    glm::dvec3 from;
    glm::dvec3 to;
};

/// Returns the segments where the triangles cross dot(plane, (position, 1)) = 0, in the coordinates of
/// `mesh.positions`.
std::vector<LineSegment> crossSection(const Mesh& mesh, const glm::dvec4& plane);

/// Returns the parts of the segments where dot(plane, (position, 1)) >= 0 for all the planes.
std::vector<LineSegment> clipped(std::vector<LineSegment> segments, const std::vector<glm::dvec4>& planes);

/// Returns triangles in pixel coordinates that draw the segments two pixels wide. `toPixels` may include
/// perspective.
Mesh ribbonsAlong(const std::vector<LineSegment>& segments, const glm::dmat4& toPixels);

}  // namespace voxcast
