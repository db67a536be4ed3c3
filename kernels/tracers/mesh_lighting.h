#pragma once

#include "kernels/tracers/pixels.h"
#include "kernels/tracers/shadowed_ray.h"

// Lighting rasterised meshes with the shadows of the occlusion grid. It is a step of its own before the rays,
// which can then take a mesh's colour as it is.
namespace voxcast::kernels {

/// Undoes the rasteriser's packing of a normal: 12 bits for each coordinate on an unfolded octahedron.
VOXCAST_HD glm::vec3 packedNormalOf(const BackdropPixel& surface) {
    const int bits = surface.color[0] | surface.color[1] << 8 | surface.color[2] << 16;
    const glm::vec2 flat = glm::vec2(bits & 4095, bits >> 12) / 2047.0F - 1.0F;
    const float height = 1 - std::fabs(flat.x) - std::fabs(flat.y);
    const float fold = greater(0, -height);
    return glm::normalize(
        glm::vec3(flat.x - std::copysign(fold, flat.x), flat.y - std::copysign(fold, flat.y), height));
}

/// Gives colours to a pixel's surfaces, which so far hold a normal and the number of their mesh. They must
/// have been rasterised for the job's rectangle and its first sample.
template <typename Sampler>
VOXCAST_HD void lightMeshPixel(const Job& job, const MeshColors& meshes, glm::ivec2 inRect,
                               BackdropPixel* surfaces) {
    const glm::vec2 pixel(job.rect.x + inRect.x, job.rect.y + inRect.y);
    const Ray ray =
        cameraRay(job.camera, pixel + sampleOffset(job.samples.first, job.samples.total), job.imageSize);
    const OcclusionGrid& grid = job.occlusion;
    const glm::vec3 gridSize = glm::vec3(grid.cells) * grid.cellSide;
    VOXCAST_KEEP_LOOP
    for (int i = 0; i < job.surfaces; ++i) {
        BackdropPixel& surface =
            surfaces[linearIndex({inRect, i}, {job.rect.width, job.rect.height, job.surfaces})];
        if (surface.depth == kInfinity) return;
        const std::uint8_t* own = meshes.colors[surface.color[3] % kMaxMeshes];
        const Matter matter{glm::vec3(own[0], own[1], own[2]) / 255.0F, kInfinity, packedNormalOf(surface)};
        LitGroup group{};
        group.add(1, 0, LitSample(job, matter, ray.direction));
        // A cone from far outside the grid would take long to get there, so it starts nearer.
        const float reach = 4 * largestOf(gridSize);
        const glm::vec3 point =
            glm::clamp(ray.at(surface.depth / glm::dot(ray.direction, job.camera.depthAxis)),
                       grid.corner - reach, grid.corner + gridSize + reach);
        const glm::vec3 light = group.shade<Sampler>(job, {point, ray.direction});
        const glm::vec3 color = job.filmic ? fromLinear(light) : light;
        surface = {surface.depth, {toByte(color.x), toByte(color.y), toByte(color.z), own[3]}};
    }
}

}  // namespace voxcast::kernels
