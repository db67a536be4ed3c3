#pragma once

#include "render/base/result.h"
#include "render/cache/resource_cache.h"
#include "render/casting/brick_caster.h"
#include "render/scene/scene.h"
#include "render/schedule/requests.h"
#include "render/schedule/scheduler.h"

namespace voxcast {

/// Makes a task that finds the world position of what a pixel shows, if it shows anything.
std::unique_ptr<Task> makePickTask(Scene scene, glm::ivec2 pixel, const JobServices& services,
                                   CancelFlag cancelled, Done<Picked> done);

}  // namespace voxcast
