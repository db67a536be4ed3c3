#include "render/casting/prepared_job.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "render/base/stopwatch.h"
#include "render/job/layer_builder.h"
#include "render/job/shadow_grids.h"

namespace voxcast {
namespace {

Lens lensOf(const kernels::Job& job, const ResolvedView& view) {
    const Camera& camera = view.camera;
    const double distance = camera.focus.value_or(glm::distance(camera.position, camera.target));
    const double focus = std::clamp(distance / view.stepLength, 1e-6, 1e9);
    return {job.camera, focus * std::tan(glm::radians(camera.aperture) / 2), focus};
}

std::optional<MeshPass> meshPassOf(const kernels::Job& job, const Scene& scene, SceneScissors scissors) {
    const ResolvedView& view = *scene.view;
    MeshPass pass{.camera = job.camera,
                  .imageSize = job.imageSize,
                  .lit = view.settings.lighting != Lighting::None,
                  .towardsLight = job.light.towards,
                  .ambient = job.light.ambient,
                  .key = job.light.key,
                  .specular = job.light.specular,
                  .cuts = {job.cuts, job.cuts + job.cutCount},
                  .scissors = std::move(scissors)};
    if (view.settings.lighting == Lighting::Cinematic) {
        // These lights are meant for linear sums, and meshes without shadows are shaded in display values.
        pass.ambient = glm::sqrt(job.light.ambient);
        pass.key = glm::sqrt(job.light.key + job.light.ambient) * 0.9F - pass.ambient * 0.9F;
    }
    if (job.method == kernels::Method::Slice) pass.outlineDepth = job.sliceDepth;
    glm::dmat4 worldToScene(1 / view.stepLength);
    worldToScene[3] = {view.toScene(glm::dvec3(0)), 1};
    for (std::size_t i = 0; i < view.meshes.size(); ++i) {
        const MeshRequest& request = view.meshes[i].request;
        if (request.opacity == 0) continue;
        pass.draws.push_back(
            {scene.meshes[i], worldToScene * request.matrix, glm::dvec4(request.color, request.opacity)});
        if (request.opacity < 1 && !pass.outlineDepth) pass.surfaces = kernels::kMaxSurfaces;
    }
    if (pass.draws.empty()) return std::nullopt;
    return pass;
}

}  // namespace

bool hasDepthOfField(const ResolvedView& view) {
    return view.camera.aperture > 0 && !isFlat(view.settings.mode);
}

bool PreparedJob::cast(Lane& lane, std::uint8_t* canvas) {
    if (bricks && bricks->isWaiting()) return false;
    const Stopwatch stopwatch;
    if (lens) job.camera = lens->cameraFor(job.samples);
    // Guide rays follow their paths on the same lane and meet the same meshes, unless bricks came between.
    if (meshes && (job.output != kernels::Output::Guides || bricks)) meshes->attachTo(job, lane);
    meshesMs = stopwatch.milliseconds();
    if (bricks) return bricks->cast(job, lane, canvas);
    lane.cast(job, canvas);
    return true;
}

PreparedJob prepareJob(const Scene& scene, const JobSpec& spec, Lane& lane, const JobServices& services) {
    const ResolvedView& view = *scene.view;
    const ViewSettings& settings = view.settings;
    PreparedJob prepared{startJob(view, spec)};
    kernels::Job& job = prepared.job;
    const int samples = job.samples.total;
    if (samples > 1 && hasDepthOfField(view)) prepared.lens = lensOf(job, view);

    const Leaser leaser{services.cache, prepared.leases, scene.workingRoom.get()};
    LayerBuilder builder(scene, job, lane, leaser);
    // Rays through bricks seldom get as far as the whole textures' tier, but shadows always come from those.
    if (!scene.bricks || castsShadows(settings) || tiersFor(view, spec).back().level == view.level)
        builder.addLayers();
    SceneScissors scissors(view, view.erase);
    const Ingredients erased = placeScissors(job, scissors, lane, leaser);
    std::optional<MeshPass> meshes = meshPassOf(job, scene, std::move(scissors));
    kernels::OcclusionGrid shadows;
    if (castsShadows(settings) && (meshes || !job.pathTraced) && spec.output != kernels::Output::Depth) {
        builder.attachBoundaries();
        const ShadowGrids grids(job, scene, meshes ? meshes->draws : std::span<const MeshDraw>(), builder,
                                erased, lane, leaser);
        shadows = grids.ofEverything();
        job.occlusion = job.pathTraced ? grids.ofMeshes() : shadows;
    }
    if (meshes) prepared.meshes.emplace(std::move(*meshes), shadows, prepared.lens.has_value());
    const bool storesGradients = spec.lossy && samples == 1 && job.method == kernels::Method::Composite &&
                                 !job.pathTraced && !scene.bricks;
    prepared.lacksSurfaces = !builder.speedUp(storesGradients);
    if (scene.bricks) prepared.bricks = std::make_unique<BrickCaster>(scene, job, spec, services);
    return prepared;
}

}  // namespace voxcast
