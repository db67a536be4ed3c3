#include "render/view/cuts.h"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

namespace voxcast {

std::vector<ClipPlane> cuttingPlanes(const Cuts& cuts, Mode mode, const Camera& camera) {
    std::vector<ClipPlane> planes = cuts.clip;
    if (const auto& crop = cuts.crop) {
        const glm::dmat3 normals = glm::transpose(glm::inverse(glm::dmat3(crop->matrix)));
        for (int axis = 0; axis < 3; ++axis) {
            // Each point uses only its own axis's coordinate, since the others may be huge to leave their
            // axes uncut.
            const auto pointAt = [&](double along) {
                return glm::dvec3(crop->matrix[3] + crop->matrix[axis] * along);
            };
            planes.push_back({pointAt(crop->min[axis]), normals[axis]});
            planes.push_back({pointAt(crop->max[axis]), -normals[axis]});
        }
    }
    if (cuts.slab && isProjection(mode)) {
        const glm::dvec3 forward = axesOf(camera).forward;
        planes.push_back({camera.target - forward * (*cuts.slab / 2), forward});
        planes.push_back({camera.target + forward * (*cuts.slab / 2), -forward});
    }
    for (ClipPlane& plane : planes) plane.normal = glm::normalize(plane.normal);
    return planes;
}

}  // namespace voxcast
