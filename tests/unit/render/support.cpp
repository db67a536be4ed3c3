#include "support.h"

#include <cstdlib>
#include <future>
#include <map>

#include "render/image/encode/encode.h"

namespace voxcast::testing {
namespace {

class FormulaReader final : public VolumeReader {
public:
    FormulaReader(VolumeHeader header, Formula formula)
        : header_(std::move(header)), formula_(std::move(formula)) {}

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }

    /// Hands over the planes from last to first, since a sink must take them in any order.
    void read(const Region& region, const PlaneSink& sink) const override {
        const Index3& origin = region.box.origin;
        const Index3& size = region.box.size;
        visitScalarType(header_.type, [&]<typename Stored>(Stored) {
            std::vector<Stored> plane(size[0] * size[1]);
            for (std::int64_t z = size[2] - 1; z >= 0; --z) {
                for (std::int64_t i = 0; i < std::ssize(plane); ++i) {
                    const std::int64_t y = i / size[0];
                    const double value =
                        formula_(glm::dvec3(origin[0] + i % size[0], origin[1] + y, origin[2] + z));
                    plane[i] = static_cast<Stored>(value * (1 + region.time));
                }
                sink({z, 1, std::as_bytes(std::span(plane))});
            }
        });
    }

private:
    VolumeHeader header_;
    Formula formula_;
};

std::map<BackendChoice, std::unique_ptr<Renderer>> renderers;
std::string whyNoGpu;

}  // namespace

VolumeHeader makeHeader(Index3 size, ScalarType type, glm::dvec3 spacing) {
    glm::dmat4 matrix(1);
    for (int axis = 0; axis < 3; ++axis) matrix[axis][axis] = spacing[axis];
    return {.format = "test", .levels = {{size, matrix}}, .type = type};
}

VolumePtr makeVolume(VolumeHeader header, Formula formula) {
    static std::atomic<int> count = 0;
    const std::string id = "volume " + std::to_string(++count);
    return std::make_shared<Volume>(
        Volume{id, id, std::make_unique<FormulaReader>(std::move(header), std::move(formula))});
}

VolumePtr makeVolume(Index3 size, ScalarType type, Formula formula, glm::dvec3 spacing) {
    return makeVolume(makeHeader(size, type, spacing), std::move(formula));
}

View viewAlongZ(glm::dvec3 target, double height, int side) {
    return {.settings = {.size = {side, side},
                         .lighting = Lighting::None,
                         .samples = 1,
                         .maxOpacity = 1,
                         .format = ImageFormat::Png},
            .camera = {.position = target + glm::dvec3(0, 0, 10 * height),
                       .target = target,
                       .up = glm::dvec3(0, 1, 0),
                       .height = height}};
}

LayerRequest layerOf(glm::dvec3 color, std::vector<ControlPoint<double>> opacity) {
    return {.look = {.opacity = OpacityCurve{std::move(opacity)}, .color = ColorCurve{{{0, color}}}}};
}

std::shared_ptr<const ResolvedView> resolved(View view, const std::vector<VolumePtr>& volumes,
                                             const MeshesById& meshes) {
    VolumesById byId;
    for (const VolumePtr& volume : volumes) byId[volume->id] = volume;
    view.volume = volumes.front()->id;
    return std::make_shared<const ResolvedView>(resolveView(view, byId, meshes));
}

Image draw(Renderer& renderer, const View& view, const std::vector<VolumePtr>& volumes,
           const MeshesById& meshes) {
    const Frame frame =
        renderAndWait(renderer, {resolved(view, volumes, meshes), FrameSpec::of(view.settings)});
    return frame.spec.format == ImageFormat::Png ? decodePng(frame.image) : decodeJpeg(frame.image);
}

std::optional<glm::dvec3> pick(Renderer& renderer, std::shared_ptr<const ResolvedView> view, int x, int y) {
    const auto promise = std::make_shared<std::promise<Result<Picked>>>();
    renderer.pick(std::move(view), {x, y}, std::make_shared<Account>(), nullptr,
                  [promise](Result<Picked> picked) { promise->set_value(std::move(picked)); });
    return promise->get_future().get().value().world;
}

Renderer* sharedRenderer(BackendChoice backend) {
    if (!renderers.contains(backend)) {
        try {
            renderers[backend] = std::make_unique<Renderer>(BackendOptions{.backend = backend, .lanes = 3});
        } catch (const Error& error) {
            renderers[backend] = nullptr;
            whyNoGpu = error.what();
        }
    }
    return renderers[backend].get();
}

void requireBackend(BackendChoice backend) {
    if (sharedRenderer(backend)) return;
    if (backend == BackendChoice::Cpu || std::getenv("VOXCAST_REQUIRE_GPU")) FAIL() << whyNoGpu;
    GTEST_SKIP() << "no GPU: " << whyNoGpu;
}

}  // namespace voxcast::testing

int main(int argc, char** argv) {
    ::testing::InitGoogleTest(&argc, argv);
    const int status = RUN_ALL_TESTS();
    // The renderers must be destroyed before CUDA's runtime shuts down.
    voxcast::testing::renderers.clear();
    return status;
}
