#pragma once

#include <vector>

#include <glm/mat4x4.hpp>

#include "render/volume/mesh.h"

namespace voxcast {

/// Divides a mesh into batches that a software rasteriser draws in some tens of milliseconds, since a draw
/// cannot be interrupted. Returns the end of each, in triangles. `toClip` maps the mesh's positions to clip
/// space, whose visible square has `pixels` pixels.
std::vector<std::size_t> batchEndsOf(const Mesh& mesh, const glm::mat4& toClip, double pixels);

}  // namespace voxcast
