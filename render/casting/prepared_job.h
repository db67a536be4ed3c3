#pragma once

#include <optional>

#include "render/backend/backend.h"
#include "render/casting/backdrops.h"
#include "render/casting/brick_caster.h"
#include "render/casting/lens.h"
#include "render/scene/scene.h"

namespace voxcast {

struct PreparedJob {
    /// The job covers the whole picture and every sample. Narrow `rect` and `samples` to run a part.
    kernels::Job job;
    std::optional<Backdrops> meshes;
    std::optional<Lens> lens;
    /// These keep the job's tables and maps resident, as the scene does its textures.
    Leases leases;
    /// Whether its rays must work out the surfaces of labels or masks, since there is no room to store them.
    bool lacksSurfaces = false;
    /// This is there if the scene has bricks.
    std::unique_ptr<BrickCaster> bricks;
    /// How long the last cast's meshes took.
    double meshesMs = 0;

    /// Gets the meshes and starts the job. A job with meshes or a lens may have at most one sample. It
    /// returns false if some pixels lack bricks, and must then be called again for the same pixels and
    /// samples, in a turn after pause().
    [[nodiscard]] bool cast(Lane& lane, std::uint8_t* canvas = nullptr);

    [[nodiscard]] bool isUnfinished() const { return bricks && bricks->isUnfinished(); }
    [[nodiscard]] Pause pause() const { return bricks ? bricks->pause() : Pause(); }
    /// How long the last cast's rays took, once it has ended.
    [[nodiscard]] double castMilliseconds(const Lane& lane) const {
        return bricks ? bricks->milliseconds() : lane.castMilliseconds();
    }
};

bool hasDepthOfField(const ResolvedView& view);

/// Translates a scene into the kernel's terms, making on `lane` whatever tables and maps the cache lacks.
/// Any lane can then run the job.
PreparedJob prepareJob(const Scene& scene, const JobSpec& spec, Lane& lane, const JobServices& services);

}  // namespace voxcast
