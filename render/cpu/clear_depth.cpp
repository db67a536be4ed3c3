#include "render/cpu/clear_depth.h"

#include "kernels/cells.h"
#include "kernels/ray.h"

// Depths are along the camera's axis, so never more than the way along a ray. Distances in a texture are the
// greatest along any of its axes, like those of the map.
namespace voxcast {
namespace {

using kernels::greater;
using kernels::Ray;

float largest(glm::vec3 v) {
    return greater(v.x, greater(v.y, v.z));
}

/// The rays of a tile in a layer's texel coordinates: at any depth, all are within radius + spread * depth of
/// the middle one.
struct Beam {
    kernels::LayerRay middle;
    float radius;
    float spread;
};

Beam beamOf(const kernels::Job& job, kernels::PixelRect tile, const kernels::Layer& layer) {
    const kernels::Camera& camera = job.camera;
    const glm::vec2 half = glm::vec2(tile.width, tile.height) / 2.0F;
    Ray ray =
        kernels::cameraRay(camera, glm::vec2(job.rect.x + tile.x, job.rect.y + tile.y) + half, job.imageSize);
    ray.direction /= glm::dot(ray.direction, camera.forward);
    const kernels::LayerRay middle = kernels::toLayer(ray, layer);

    const glm::vec2 share = 2.0F * half / glm::vec2(job.imageSize);
    const float across = largest(glm::abs(layer.sceneToTexel * camera.right) * share.x +
                                 glm::abs(layer.sceneToTexel * camera.up) * share.y);
    // Well over the rounding of any of these rays, however far away it starts.
    constexpr float kRounding = 1e-5F;
    const float slack =
        0.25F + kRounding * (largest(glm::abs(middle.origin)) + largest(glm::abs(layer.texelOffset)));
    return {middle, slack + (camera.orthographic ? across : 0),
            kRounding * largest(glm::abs(middle.direction)) + (camera.orthographic ? 0 : across)};
}

float clearDepthOf(const Beam& beam, const kernels::Layer& layer) {
    constexpr int kMostLeaps = 256;
    const Ray& ray = beam.middle;
    const glm::vec3 size(layer.texture.size);
    const float speed = largest(glm::abs(ray.direction)) + beam.spread;
    float depth = 0;
    for (int leap = 0; leap < kMostLeaps; ++leap) {
        const glm::vec3 at = ray.at(depth);
        const float reach = beam.radius + beam.spread * depth;
        // Among several layers, one is sampled up to a step past its faces.
        const glm::vec3 outside = glm::max(-at, at - size) - speed;
        glm::ivec3 cell;
        for (int axis = 0; axis < 3; ++axis) {
            const float away = at[axis] < 0 ? -ray.direction[axis] : ray.direction[axis];
            if (outside[axis] > reach && away >= beam.spread) return kernels::kInfinity;
            cell[axis] = static_cast<int>(kernels::clamped((at[axis] - 0.5F) / kernels::kCellSide, 0.0F,
                                                           static_cast<float>(layer.cells[axis] - 1)));
        }
        const int distance = layer.distances[kernels::linearIndex(cell, layer.cells)];
        const float room =
            greater(largest(outside), static_cast<float>((distance - 1) * kernels::kCellSide)) - reach;
        if (!(room > 1)) break;
        depth += room / speed;
    }
    return depth;
}

}  // namespace

float clearDepth(const kernels::Job& job, kernels::PixelRect tile) {
    // In the other methods, what the maps pass over may still show.
    if (job.method != kernels::Method::Composite) return 0;
    float depth = kernels::kInfinity;
    for (int i = 0; i < job.layerCount; ++i) {
        const kernels::Layer& layer = job.layers[i];
        if (!layer.distances) return 0;
        depth = kernels::lesser(depth, clearDepthOf(beamOf(job, tile, layer), layer));
    }
    return depth;
}

}  // namespace voxcast
