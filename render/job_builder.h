#pragma once

#include <memory>
#include <vector>

#include "render/backend.h"
#include "render/resource_cache.h"
#include "render/scene.h"

namespace voxcast {

struct PreparedJob {
    /// For the whole picture and every sample; narrow `rect` and `samples` to run a part.
    kernels::Job job;
    /// Keep its tables and distance maps resident. The scene does that for its textures.
    std::vector<std::shared_ptr<const void>> leases;
};

/// Takes a scene to the kernel's terms, making on `lane` whatever tables and maps the cache lacks.
/// Any lane can then run the job. `imageSize` need not be the view's, whose aspect it keeps.
PreparedJob prepareJob(const Scene& scene, glm::ivec2 imageSize, int channels, Lane& lane,
                       ResourceCache& cache);

}  // namespace voxcast
