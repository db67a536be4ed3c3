#include "render/frame/job_builder.h"

#include <algorithm>
#include <cmath>

#include <glm/common.hpp>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "kernels/sampling/sequence.h"
#include "render/base/stopwatch.h"
#include "render/cache/resident_texture.h"
#include "render/cache/stored_gradients.h"
#include "render/frame/layer_builder.h"
#include "render/view/cuts.h"
#include "render/volume/geometry.h"

namespace voxcast {
namespace {

static_assert(kMaxLayers == kernels::kMaxLayers && 6 + kMaxClipPlanes + 2 == kernels::kMaxCuts);

using OcclusionDepths = DerivedBuffer<float, struct OpticalDepths>;

kernels::Method methodOf(const ViewSettings& settings) {
    using enum kernels::Method;
    if (settings.mode == Mode::Slice) return Slice;
    if (isProjection(settings.mode)) return settings.mode == Mode::Average ? Average : Extreme;
    return settings.mode == Mode::Isosurface ? Isosurface : Composite;
}

/// An orthographic camera's distance does not change a slice or a slab, so the eye is put just in front.
/// That keeps all of the slab ahead, and distances short enough for floats.
glm::dvec3 eyeOf(const ResolvedView& view, const glm::dvec3& forward) {
    const bool slice = view.settings.mode == Mode::Slice;
    const bool slab = isProjection(view.settings.mode) && view.cuts.slab;
    if (!view.camera.height || !(slice || slab)) return view.camera.position;
    const double toScene = glm::distance(view.camera.target, view.centre) + view.diameter;
    return view.camera.target -
           forward * ((slice ? 0 : std::min(*view.cuts.slab / 2, toScene)) + view.stepLength);
}

void placeCamera(kernels::Job& job, const ResolvedView& view) {
    const Camera& camera = view.camera;
    const CameraAxes axes = axesOf(camera);
    const glm::dvec3 eye = eyeOf(view, axes.forward);
    const double halfHeight =
        camera.height ? *camera.height / 2 / view.stepLength : std::tan(glm::radians(camera.fov) / 2);
    const double halfWidth = halfHeight * view.settings.size[0] / view.settings.size[1];
    job.camera = {.position = view.toScene(eye),
                  .forward = axes.forward,
                  .right = axes.right * halfWidth,
                  .up = axes.up * halfHeight,
                  .orthographic = camera.height.has_value()};
    job.sliceDepth = static_cast<float>(glm::distance(eye, camera.target) / view.stepLength);

    const Light& light = view.light;
    job.light = {.towards = glm::normalize(glm::dmat3(axes.right, axes.up, -axes.forward) * light.direction),
                 .spread = static_cast<float>(std::tan(glm::radians(light.angle))),
                 .key = light.key,
                 .ambient = light.ambient,
                 .specular = static_cast<float>(light.specular),
                 .bounces = light.bounces};
}

void placeCuts(kernels::Job& job, const ResolvedView& view) {
    for (const ClipPlane& plane : cuttingPlanes(view.cuts, view.settings.mode, view.camera)) {
        const double offset = glm::dot(plane.normal, view.toScene(plane.point));
        job.cuts[job.cutCount++] = {plane.normal, static_cast<float>(std::clamp(offset, -1e15, 1e15))};
    }
    job.voxelSide = static_cast<float>(view.voxelSide / view.stepLength);
    job.faceDepth = static_cast<float>(
        2 * (view.voxelSide + std::min(view.opacityDistance, view.diameter / 100)) / view.stepLength + 1);
    job.bounded = view.settings.outside == Outside::Empty;
    if (view.settings.outside == Outside::Repeat) job.outside = kernels::Addressing::Wrap;
    if (view.settings.outside == Outside::Mirror) job.outside = kernels::Addressing::Mirror;
}

kernels::OcclusionGrid occlusionGridFor(const ResolvedView& view) {
    const glm::dvec3 extent = view.extent / view.stepLength;
    const double side = std::max(std::max({extent.x, extent.y, extent.z}) / kMostShadowCells,
                                 view.voxelSide / view.stepLength);
    const glm::dvec3 cells = glm::max(glm::ceil(extent / side - 1e-6), 1.0);
    kernels::OcclusionGrid grid{
        .cells = cells, .corner = cells * (-side / 2), .cellSide = static_cast<float>(side)};
    for (int level = 0; level < kernels::OcclusionGrid::kLevels; ++level) {
        grid.starts[level + 1] =
            grid.starts[level] + static_cast<int>(kernels::elementCount(grid.sizeOf(level)));
    }
    return grid;
}

/// `matter` tells the job's layers from any others.
void addOcclusion(PreparedJob& prepared, const Scene& scene, const Ingredients& matter, Lane& lane,
                  ResourceCache& cache) {
    kernels::Job& job = prepared.job;
    job.occlusion = occlusionGridFor(*scene.view);
    ResourceCache::Origin origin;
    if (!scene.layers.empty()) origin = scene.layers.front().texture->lifetime;
    auto key = CacheKey<OcclusionDepths>::of(matter, std::span(job.cuts, job.cutCount), job.method);
    const Leaser leaser{cache, prepared.leases, scene.workingRoom.get()};
    job.occlusion.depths =
        leaser.buffer(std::move(key), job.occlusion.starts[kernels::OcclusionGrid::kLevels],
                      "a grid of shadows", origin, [&] { return lane.buildOcclusionGrid(job); });
}

std::optional<MeshPass> meshPassOf(const kernels::Job& job, const Scene& scene) {
    const ResolvedView& view = *scene.view;
    MeshPass pass{.camera = job.camera,
                  .imageSize = job.imageSize,
                  .lit = view.settings.lighting != Lighting::None,
                  .towardsLight = job.light.towards,
                  .ambient = job.light.ambient,
                  .key = job.light.key,
                  .specular = job.light.specular};
    if (view.settings.lighting == Lighting::Cinematic) {
        // These lights are meant for linear sums, and meshes are shaded in display values.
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

double PreparedJob::cast(Lane& lane, std::uint8_t* canvas) {
    const Stopwatch stopwatch;
    job.surfaces = meshes && job.samples.count > 0 ? meshes->surfaces : 0;
    if (job.surfaces > 0) {
        meshes->rect = job.rect;
        meshes->sampleOffset = kernels::sampleOffset(job.samples.first, job.samples.total);
        job.backdrop = lane.drawMeshes(*meshes);
    }
    const double meshesMs = stopwatch.milliseconds();
    lane.cast(job, canvas);
    return meshesMs;
}

PreparedJob prepareJob(const Scene& scene, const JobSpec& spec, Lane& lane, ResourceCache& cache) {
    const ResolvedView& view = *scene.view;
    const ViewSettings& settings = view.settings;
    const int samples = spec.quick ? 1 : settings.samples;
    PreparedJob prepared{.job = {.layerCount = static_cast<int>(scene.layers.size()),
                                 .method = methodOf(settings),
                                 .addsColors = view.mix == Mix::Add,
                                 .lit = settings.lighting != Lighting::None,
                                 .filmic = isPathTraced(settings),
                                 .pathTraced = isPathTraced(settings) && !spec.quick,
                                 .minTransmittance = static_cast<float>(1 - settings.maxOpacity),
                                 .brightness = static_cast<float>(settings.brightness),
                                 .background = settings.background,
                                 .imageSize = spec.imageSize,
                                 .rect = {0, 0, spec.imageSize.x, spec.imageSize.y},
                                 .samples = {0, samples, samples},
                                 .output = spec.output}};
    kernels::Job& job = prepared.job;
    if (spec.output != kernels::Output::Rgba) job.background.w = 1;
    placeCamera(job, view);
    placeCuts(job, view);

    LayerBuilder builder(scene, job.method, lane, cache, prepared.leases);
    for (int i = 0; i < job.layerCount; ++i) job.layers[i] = builder.build(i);
    if (castsShadows(settings) && !job.pathTraced && spec.output != kernels::Output::Depth) {
        addOcclusion(prepared, scene, builder.matter(), lane, cache);
    }
    prepared.meshes = meshPassOf(job, scene);
    // A time series gets no stored gradients, since playing it would make new ones for each frame.
    if (spec.lossy && samples == 1 && job.lit && !prepared.meshes && kernels::isPlain(job) &&
        job.layers[0].texture.linear && view.layers[0].volume->header().timepoints == 1) {
        if (const auto gradients = leaseGradients(*scene.layers[0].texture, lane, cache)) {
            job.layers[0].texture.gradients = gradients->object();
            prepared.leases.push_back(gradients);
        }
    }
    return prepared;
}

}  // namespace voxcast
