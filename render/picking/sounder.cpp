#include "render/picking/sounder.h"

#include <cmath>

#include "kernels/sampling/ray.h"

namespace voxcast {

Sounder::Sounder(const Scene& scene, Lane& lane, const JobServices& services,
                 std::shared_ptr<Account> hurried)
    : view_(*scene.view),
      prepared_(prepareJob(scene,
                           {.imageSize = {view_.settings.size[0], view_.settings.size[1]},
                            .output = kernels::Output::Depth,
                            .quick = true,
                            .hurried = std::move(hurried)},
                           lane, services)) {}

bool Sounder::sound(glm::ivec2 pixel, Lane& lane) {
    prepared_.job.rect = {pixel.x, pixel.y, 1, 1};
    if (!prepared_.cast(lane)) return false;
    float depth = 0;
    lane.readPixels({reinterpret_cast<std::uint8_t*>(&depth), sizeof(depth)});
    hit_.reset();
    if (!std::isfinite(depth)) return true;
    const kernels::Ray ray = kernels::cameraRay(job().camera, glm::vec2(pixel) + 0.5F, job().imageSize);
    const glm::dvec3 direction(ray.direction);
    hit_ = {view_.centre + (glm::dvec3(ray.origin) + direction * double{depth}) * view_.stepLength,
            direction};
    return true;
}

}  // namespace voxcast
