#include "render/job_builder.h"

#include <algorithm>
#include <cmath>

#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "render/resident_texture.h"
#include "render/transfer_function.h"

namespace voxcast {
namespace {

static_assert(kMaxLayers == kernels::kMaxLayers);

/// Lighting is full where values change by this share of the look's contrast in one voxel.
constexpr double kFullyLitGradient = 0.01;

struct ResidentTable {
    std::unique_ptr<Buffer> buffer;
    kernels::TransferTable table;
    kernels::VisibleValues visible;
    double contrast;
};

/// For types without padding. The length keeps one part of a key from running into the next.
template <typename T>
void appendBytes(std::string& key, const T* values, std::size_t count = 1) {
    key.append(reinterpret_cast<const char*>(&count), sizeof(count));
    key.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

std::shared_ptr<const ResidentTable> leaseTable(const SceneLayer& layer, const TransferSettings& settings,
                                                Lane& lane, ResourceCache& cache) {
    std::string key = "table ";
    appendBytes(key, &settings);
    appendBytes(key, &layer.look.window);
    appendBytes(key, layer.look.opacity.data(), layer.look.opacity.size());
    appendBytes(key, layer.look.color.data(), layer.look.color.size());
    key += layer.texture->key;
    if (auto found = cache.find<ResidentTable>(key)) return found;

    const Texture& texture = *layer.texture->texture;
    const TransferFunction function = tabulate(
        layer.look, settings,
        {texture.range(), texture.ref(false).type != kernels::TexelType::Float32, layer.texture->mapping});
    const auto entries = std::as_bytes(std::span(function.entries));
    const auto extinctions = std::as_bytes(std::span(function.extinctions));
    std::vector<std::byte> bytes(entries.size() + extinctions.size());
    std::ranges::copy(extinctions, std::ranges::copy(entries, bytes.begin()).out);
    auto reservation = cache.reserve(bytes.size(), "a transfer table");
    ResidentTable resident{lane.upload(bytes), function.table, function.visible, function.contrast};
    resident.table.entries = static_cast<const kernels::TransferEntry*>(resident.buffer->data());
    resident.table.extinctions =
        reinterpret_cast<const float*>(resident.table.entries + function.entries.size());
    return cache.insert(std::move(key), ResourceCache::Kind::Derived, std::move(resident),
                        std::move(reservation));
}

/// Keyed by which values are visible, so that changes of colour or density share one map.
std::shared_ptr<const std::unique_ptr<Buffer>> leaseDistanceMap(const ResidentTexture& texture,
                                                                const kernels::VisibleValues& visible,
                                                                Lane& lane, ResourceCache& cache) {
    std::string key = "distances ";
    appendBytes(key, visible.ranges, visible.count);
    key += texture.key;
    if (auto found = cache.find<std::unique_ptr<Buffer>>(key)) return found;

    const glm::ivec3 cells = kernels::cellGridSize(texture.texture->ref(false).size);
    auto reservation = cache.reserve(kernels::elementCount(cells), "a distance map");
    return cache.insert(std::move(key), ResourceCache::Kind::Derived,
                        lane.buildDistanceMap(*texture.texture, visible), std::move(reservation));
}

void placeLayer(kernels::Layer& layer, const glm::dmat4& texelToWorld, const ResolvedView& view,
                double contrast) {
    const glm::dmat3 worldToTexel = glm::inverse(glm::dmat3(texelToWorld));
    const glm::dmat3 sceneToTexel = worldToTexel * view.stepLength;
    layer.sceneToTexel = sceneToTexel;
    layer.texelOffset = worldToTexel * (view.centre - glm::dvec3(texelToWorld[3]));
    // A central difference spans two texels.
    layer.gradientToScene = glm::transpose(sceneToTexel) / (2 * view.step * kFullyLitGradient * contrast);
}

void placeCamera(kernels::Job& job, const ResolvedView& view) {
    const Camera& camera = view.camera;
    const CameraAxes axes = axesOf(camera);
    const double halfHeight =
        camera.height ? *camera.height / 2 / view.stepLength : std::tan(glm::radians(camera.fov) / 2);
    const double halfWidth = halfHeight * view.settings.size[0] / view.settings.size[1];
    job.camera = {.position = (camera.position - view.centre) / view.stepLength,
                  .forward = axes.forward,
                  .right = axes.right * halfWidth,
                  .up = axes.up * halfHeight,
                  .orthographic = camera.height.has_value()};
    // Over the viewer's left shoulder: a light at the eye would flatten shapes.
    job.towardsLight = glm::normalize(0.4 * axes.up - 0.3 * axes.right - axes.forward);
}

}  // namespace

PreparedJob prepareJob(const Scene& scene, glm::ivec2 imageSize, int channels, Lane& lane,
                       ResourceCache& cache) {
    const ResolvedView& view = *scene.view;
    const ViewSettings& settings = view.settings;
    PreparedJob prepared{.job = {.layerCount = static_cast<int>(scene.layers.size()),
                                 .lit = settings.lighting == Lighting::Phong,
                                 .minTransmittance = static_cast<float>(1 - settings.maxOpacity),
                                 .brightness = static_cast<float>(settings.brightness),
                                 .background = settings.background,
                                 .stepsPerWorldUnit = static_cast<float>(1 / view.stepLength),
                                 .imageSize = imageSize,
                                 .rect = {0, 0, imageSize.x, imageSize.y},
                                 .samples = {0, settings.samples},
                                 .channels = channels}};
    if (channels == 3) prepared.job.background.w = 1;
    placeCamera(prepared.job, view);

    const TransferSettings transfer{settings.density, settings.transferOffset, settings.transferScale,
                                    view.stepLength / view.opacityDistance};
    for (std::size_t i = 0; i < scene.layers.size(); ++i) {
        const ResidentTexture& resident = *scene.layers[i].texture;
        kernels::Layer& layer = prepared.job.layers[i];
        layer.texture = resident.texture->ref(view.layers[i].interpolation == Interpolation::Linear);
        layer.cells = kernels::cellGridSize(layer.texture.size);

        const auto table = leaseTable(scene.layers[i], transfer, lane, cache);
        prepared.leases.push_back(table);
        layer.transfer = table->table;
        placeLayer(layer, view.layers[i].placement * resident.texelToWorld, view, table->contrast);
        if (settings.skipEmptySpace) {
            const auto map = leaseDistanceMap(resident, table->visible, lane, cache);
            prepared.leases.push_back(map);
            layer.distances = static_cast<const std::uint8_t*>((*map)->data());
        }
    }
    return prepared;
}

}  // namespace voxcast
