#include "render/backend/gl/triangle_batches.h"

#include <glm/common.hpp>

#include "render/base/cancellation.h"

namespace voxcast {
namespace {

constexpr double kPixelsInABatch = 4e6;
/// Setting a triangle up costs about as much as filling this many pixels.
constexpr double kPixelsForATriangle = 16;

/// Returns the share of the picture that lies in the box around a triangle.
float coverageOf(const Mesh& mesh, std::size_t triangle, const glm::mat4& toClip) {
    glm::vec2 low(1);
    glm::vec2 high(-1);
    int behind = 0;
    for (std::size_t corner = 3 * triangle; corner < 3 * triangle + 3; ++corner) {
        const glm::vec4 clip = toClip * glm::vec4(mesh.positions[mesh.indices[corner]], 1);
        behind += clip.w > 0 ? 0 : 1;
        const glm::vec2 point = glm::clamp(glm::vec2(clip) / clip.w, -1.0F, 1.0F);
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    // A triangle that passes beside the camera may cover anything.
    if (behind > 0) return behind < 3 ? 1 : 0;
    return (high.x - low.x) * (high.y - low.y) / 4;
}

}  // namespace

std::vector<std::size_t> batchEndsOf(const Mesh& mesh, const glm::mat4& toClip, double pixels) {
    const std::size_t triangles = mesh.indices.size() / 3;
    std::vector<std::size_t> ends;
    double cost = 0;
    for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
        if (cost >= kPixelsInABatch) {
            stopIfUnwanted();
            ends.push_back(triangle);
            cost = 0;
        }
        cost += kPixelsForATriangle + pixels * coverageOf(mesh, triangle, toClip);
    }
    ends.push_back(triangles);
    return ends;
}

}  // namespace voxcast
