#pragma once

#include <optional>

#include "render/backend/backend.h"
#include "render/frame/backdrops.h"
#include "render/frame/leaser.h"
#include "render/frame/lens.h"
#include "render/scene/scene.h"

namespace voxcast {

/// What is wanted of a scene.
struct JobSpec {
    /// This may differ from the view's size. The camera keeps the view's aspect ratio.
    glm::ivec2 imageSize{};
    kernels::Output output = kernels::Output::Rgb;
    /// Has the meaning of FrameSpec::quick.
    bool quick = false;
    /// Allows stored gradients, which make a pixel's last bit depend on how much memory there is to spare.
    bool lossy = false;
    /// Has the meaning of FrameSpec::paths.
    int paths = 0;
};

struct PreparedJob {
    /// The job covers the whole picture and every sample. Narrow `rect` and `samples` to run a part.
    kernels::Job job;
    std::optional<Backdrops> meshes;
    std::optional<Lens> lens;
    /// These keep the job's tables and maps resident, as the scene does its textures.
    Leases leases;
    /// Whether its rays must work out the surfaces of labels or masks, since there is no room to store them.
    bool lacksSurfaces = false;

    /// Gets the meshes, starts the job, and returns the milliseconds that the meshes took. A job with
    /// meshes or a lens may have at most one sample.
    double cast(Lane& lane, std::uint8_t* canvas = nullptr);
};

bool hasDepthOfField(const ResolvedView& view);

/// Translates a scene into the kernel's terms, making on `lane` whatever tables and maps the cache lacks.
/// Any lane can then run the job.
PreparedJob prepareJob(const Scene& scene, const JobSpec& spec, Lane& lane, ResourceCache& cache);

}  // namespace voxcast
