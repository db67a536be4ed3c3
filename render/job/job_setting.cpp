#include "render/job/job_setting.h"

#include <algorithm>
#include <cmath>

#include <glm/trigonometric.hpp>

#include "render/view/cuts.h"

namespace voxcast {
namespace {

static_assert(kMaxMeshes == kernels::kMaxMeshes && kMaxLayers == kernels::kMaxLayers &&
              6 + kMaxClipPlanes + 2 == kernels::kMaxCuts);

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
                  .orthographic = camera.height.has_value(),
                  .depthAxis = axes.forward};
    job.sliceDepth = static_cast<float>(glm::distance(eye, camera.target) / view.stepLength);
}

void placeLights(kernels::Job& job, const ResolvedView& view) {
    const CameraAxes axes = axesOf(view.camera);
    const auto lampAt = [&](const glm::dvec3& direction, double angle, const glm::dvec3& strength) {
        return kernels::Lamp{glm::normalize(glm::dmat3(axes.right, axes.up, -axes.forward) * direction),
                             static_cast<float>(std::tan(glm::radians(angle))), strength};
    };
    const Light& light = view.light;
    const Studio studio = studioOf(job.filmic ? light.environment : Environment::Even);
    const kernels::Lamp key = lampAt(light.direction, light.angle, light.key);
    job.light = {.towards = key.towards,
                 .key = key.strength,
                 .ambient = light.ambient * studio.even,
                 .specular = static_cast<float>(light.specular),
                 .bounces = light.bounces};
    job.lamps[0] = key;
    for (const StudioLamp& lamp : studio.lamps)
        job.lamps[job.lampCount++] = lampAt(lamp.direction, lamp.angle, light.ambient * lamp.strength);
}

void placeBackground(kernels::Job& job, const ViewSettings& settings) {
    const auto premultiplied = [&](const glm::dvec4& color) {
        return glm::dvec4(glm::dvec3(color), 1) * (job.output == kernels::Output::Rgba ? color.w : 1);
    };
    const glm::dvec4 top = premultiplied(settings.backgroundTop.value_or(settings.background));
    const glm::dvec4 perRow =
        (premultiplied(settings.background) - top) / static_cast<double>(job.imageSize.y);
    job.background = top + perRow / 2.0;
    job.backgroundPerRow = perRow;
}

void placeCuts(kernels::Job& job, const ResolvedView& view) {
    for (const ClipPlane& plane : cuttingPlanes(view.cuts, view.settings.mode, view.camera)) {
        const double offset = glm::dot(plane.normal, view.toScene(plane.point));
        job.cuts[job.cutCount++] = {plane.normal, static_cast<float>(std::clamp(offset, -1e15, 1e15))};
    }
    job.voxelSide = static_cast<float>(view.voxelSide / view.stepLength);
    job.faceDepth = static_cast<float>(
        2 * (view.voxelSide + std::min(view.opacityDistance, view.diameter / 100)) / view.stepLength + 1);
    job.bounded = view.settings.outside == Outside::Empty || view.settings.mode != Mode::Slice;
    if (view.settings.outside == Outside::Repeat) job.outside = kernels::Addressing::Wrap;
    if (view.settings.outside == Outside::Mirror) job.outside = kernels::Addressing::Mirror;
}

}  // namespace

kernels::Job startJob(const ResolvedView& view, const JobSpec& spec) {
    const ViewSettings& settings = view.settings;
    const int samples = spec.quick ? std::max(1, spec.paths) : settings.samples;
    kernels::Job job{.method = methodOf(settings),
                     .addsColors = view.mix == Mix::Add,
                     .lit = settings.lighting != Lighting::None,
                     .filmic = isPathTraced(settings),
                     .pathTraced = isPathTraced(settings) && (!spec.quick || spec.paths > 0),
                     .minTransmittance = static_cast<float>(1 - settings.maxOpacity),
                     .brightness = static_cast<float>(settings.brightness),
                     .imageSize = spec.imageSize,
                     .rect = {0, 0, spec.imageSize.x, spec.imageSize.y},
                     .samples = {0, samples, samples},
                     .output = spec.output};
    placeBackground(job, settings);
    placeCamera(job, view);
    placeLights(job, view);
    placeCuts(job, view);
    return job;
}

Ingredients placeScissors(kernels::Job& job, const SceneScissors& scissors, Lane& lane,
                          const Leaser& leaser) {
    Ingredients key;
    if (scissors.cuts.empty()) return key;
    for (const kernels::ScissorCut& cut : scissors.cuts) key.add(cut.toPicture, cut.endPiece, cut.keeps);
    for (const kernels::OutlinePiece& piece : scissors.pieces) key.add(piece.points);
    const auto upload = [&]<typename Item>(std::string_view what, const std::vector<Item>& items) {
        const auto bytes = std::as_bytes(std::span(items));
        return static_cast<const Item*>(
            leaser.need(bufferKey(what, key), bytes.size(), what, {}, [&] { return lane.upload(bytes); })
                ->data());
    };
    job.scissors = scissors.borrowed();
    job.scissors.cuts = upload("a list of scissors", scissors.cuts);
    job.scissors.pieces = upload("the outlines of scissors", scissors.pieces);
    return key;
}

}  // namespace voxcast
