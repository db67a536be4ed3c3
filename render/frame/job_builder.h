#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "render/backend/backend.h"
#include "render/backend/gl/mesh_rasteriser.h"
#include "render/cache/resource_cache.h"
#include "render/scene/scene.h"

namespace voxcast {

/// What is wanted of a scene.
struct JobSpec {
    /// It need not be the view's size, whose aspect it keeps.
    glm::ivec2 imageSize{};
    kernels::Output output = kernels::Output::Rgb;
    /// One ray a pixel, and in place of path tracing a likeness of it without noise.
    bool quick = false;
    /// Lets the last bit of a pixel depend on how much memory there is to spare.
    bool lossy = false;
};

struct PreparedJob {
    /// For the whole picture and every sample; narrow `rect` and `samples` to run a part.
    kernels::Job job;
    std::optional<MeshPass> meshes;
    /// Keep its tables and maps resident. The scene does that for its textures.
    std::vector<std::shared_ptr<const void>> leases;

    /// Starts the job, after its meshes. With any, it must have one sample at most. Returns the
    /// milliseconds that they took.
    double cast(Lane& lane, std::uint8_t* canvas = nullptr);
};

/// Takes a scene to the kernel's terms, making on `lane` whatever tables and maps the cache lacks.
/// Any lane can then run the job.
PreparedJob prepareJob(const Scene& scene, const JobSpec& spec, Lane& lane, ResourceCache& cache);

}  // namespace voxcast
