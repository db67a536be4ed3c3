#pragma once

#include <vector>

#include <glm/glm.hpp>

#include "render/volume/mesh.h"

// Outlines are found here, not by a shader: a wall that stands square on a slice covers no pixel.
namespace voxcast {

struct LineSegment {
    glm::dvec3 from;
    glm::dvec3 to;
};

/// Where the triangles cross dot(plane, (position, 1)) = 0, in the space of `mesh.positions`.
std::vector<LineSegment> crossSection(const Mesh& mesh, const glm::dvec4& plane);

/// Triangles in pixel coordinates that draw the segments two pixels wide. `toPixels` is projective.
Mesh ribbonsAlong(const std::vector<LineSegment>& segments, const glm::dmat4& toPixels);

}  // namespace voxcast
