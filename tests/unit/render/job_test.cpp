// Textures and jobs on a lane, below the Renderer.
#include <cmath>
#include <cstring>

#include <glm/geometric.hpp>

#include "render/backend/gl/draw_pixels.h"
#include "render/backend/gl/egl.h"
#include "render/backend/make_backend.h"
#include "render/cache/resident_texture.h"
#include "render/cache/survey_results.h"
#include "render/casting/prepared_job.h"
#include "support.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Job);

class Workbench {
public:
    explicit Workbench(BackendChoice choice)
        : backend_(makeBackend({.backend = choice})), lane_(backend_->makeLane()) {}

    Lane& lane() { return *lane_; }

    TextureLease load(const VolumePtr& volume, const RowSink& survey = {}) {
        const Level& grid = volume->header().levels[0];
        const TextureSpec spec{{volume}, {grid}, {.size = grid.size}};
        return textures_.emplace_back(
            std::make_shared<ResidentTexture>(makeTexture(spec, *backend_, [](double) {}, survey)));
    }

    kernels::Job prepare(const View& view, const VolumePtr& volume) {
        Scene scene{resolved(view, {volume})};
        // A whole volume stays resident from one job to the next, as it does in the cache.
        TextureLease& whole = resident_[volume];
        if (!whole) whole = load(volume);
        SurveyResults surveys;
        surveys.conduct({volume},
                        [&](const RowSink& survey) { readForSurvey({volume}, [](double) {}, survey); });
        scene.layers = {
            {whole, nullptr, completeLooks(*scene.view, surveys.summariesFor(*scene.view).value()).front()}};
        // The budget is ample, so nothing is evicted once the leases have gone.
        return prepareJob(scene, {{view.settings.size[0], view.settings.size[1]}}, *lane_,
                          {backend_->limits(), cache_, bricks_})
            .job;
    }

    Image run(const kernels::Job& job) {
        Image image(job.rect.width, job.rect.height, 3);
        lane_->cast(job, nullptr);
        lane_->readPixels(image.bytes());
        return image;
    }

private:
    std::unique_ptr<Backend> backend_;
    std::unique_ptr<Lane> lane_;
    ResourceCache cache_{1 << 30};
    BrickLoader bricks_{*backend_, 0, {}};
    std::vector<TextureLease> textures_;
    std::map<VolumePtr, TextureLease> resident_;
};

VolumePtr ball() {
    return makeVolume({32, 32, 32}, ScalarType::UInt8, [](glm::dvec3 at) {
        return std::max(0.0, 255 - 16 * glm::distance(at, glm::dvec3(15.5)));
    });
}

View ballView() {
    View view = viewAlongZ(glm::dvec3(15.5), 32, 64);
    view.opacityDistance = 1;
    view.layers = {{layerOf({1, 0.8, 0.5}, {{60, 0}, {61, 0.1}})}};
    return view;
}

TEST_P(Job, LoadingFindsTheRangeAndHistogram) {
    Workbench bench(GetParam());
    const Index3 size{67, 35, 21};
    const auto formula = [](glm::dvec3 at) {
        return at == glm::dvec3(66, 34, 20) ? 255 : 3 + std::fmod(at.x * at.y + 7 * at.z, 200);
    };
    std::vector<std::uint64_t> expected(1024);
    for (glm::dvec3 at(0); at.z < 21; ++at.z) {
        for (at.y = 0; at.y < 35; ++at.y) {
            for (at.x = 0; at.x < 67; ++at.x) {
                if (formula(at) >= 10) ++expected[static_cast<std::size_t>(formula(at) - 10) * 4];
            }
        }
    }
    for (const ScalarType type : {ScalarType::UInt8, ScalarType::UInt16, ScalarType::Float32}) {
        const VolumePtr volume = makeVolume(size, type, formula);
        Survey survey(volume->header(), size);
        const TextureLease resident = bench.load(
            volume, [&](const RowBatch& batch) { survey.add(batch.voxels, batch.firstRow * size[0]); });
        EXPECT_EQ(resident->texture->range().low, 3);
        EXPECT_EQ(resident->texture->range().high, 255);
        Histogram histogram(10, 266, 1024);
        survey.countInto(histogram, [](std::span<double> /*values*/) {});
        EXPECT_EQ(histogram.counts(), expected);
    }
}

TEST_P(Job, SkipsExactlyTheCellsThatCannotShow) {
    Workbench bench(GetParam());
    // Texels 8 and 20 lie on the faces between cells, so they belong to those on both sides.
    const VolumePtr volume = makeVolume({64, 64, 200}, ScalarType::UInt8, [](glm::dvec3 at) {
        return at == glm::dvec3(8, 20, 150) || at == glm::dvec3(41, 50, 3) ? 255 : 0;
    });
    View view = viewAlongZ({32, 32, 0}, 64, 16);
    view.layers = {{layerOf(glm::dvec3(1), {{100, 0}, {255, 1}})}};
    const std::uint8_t* distances = bench.prepare(view, volume).layers[0].distances;
    // With that map and a table in which all is opaque, a pixel shows whether its ray took any sample.
    view.layers = {{layerOf(glm::dvec3(1), {{0, 1}})}};
    kernels::Job job = bench.prepare(view, volume);
    job.layers[0].distances = distances;
    const Image image = bench.run(job);
    for (int y = 0; y < 16; ++y) {
        for (int x = 0; x < 16; ++x) {
            const bool sampled = ((x == 1 || x == 2) && (y == 4 || y == 5)) || (x == 10 && y == 12);
            EXPECT_EQ(image.pixel(x, 15 - y)[0], sampled ? 255 : 0) << x << ", " << y;
        }
    }
}

TEST_P(Job, ViewersWithTheSameLookShareTablesAndMaps) {
    Workbench bench(GetParam());
    const VolumePtr volume = ball();
    View view = ballView();
    const kernels::Layer first = bench.prepare(view, volume).layers[0];
    view.camera.height = 20;
    EXPECT_EQ(bench.prepare(view, volume).layers[0].transfer.entries, first.transfer.entries);
    view.settings.density = 2;
    const kernels::Layer denser = bench.prepare(view, volume).layers[0];
    EXPECT_NE(denser.transfer.entries, first.transfer.entries);
    EXPECT_EQ(denser.distances, first.distances);
}

TEST_P(Job, RectangleIsThatPartOfThePicture) {
    Workbench bench(GetParam());
    kernels::Job job = bench.prepare(ballView(), ball());
    job.samples = {3, 2, 8};
    const Image whole = bench.run(job);
    job.rect = {11, 29, 37, 13};
    const Image part = bench.run(job);
    for (int y = 0; y < 13; ++y)
        EXPECT_EQ(std::memcmp(part.pixel(0, y), whole.pixel(11, 29 + y), part.rowBytes()), 0);
}

TEST_P(Job, RangesOfSamplesAverageToTheWhole) {
    Workbench bench(GetParam());
    kernels::Job job = bench.prepare(ballView(), ball());
    const auto withSamples = [&](int first, int count) {
        job.samples = {first, count, 8};
        return bench.run(job);
    };
    const Image all = withSamples(0, 8);
    const Image early = withSamples(0, 4);
    const Image late = withSamples(4, 4);
    EXPECT_LT(psnr(early, late), 60);
    for (std::size_t i = 0; i < all.bytes().size(); ++i) {
        ASSERT_NEAR((early.bytes()[i] + late.bytes()[i]) / 2.0, all.bytes()[i], 1) << i;
    }
}

TEST_P(Job, SamplesCoverThePixelEvenly) {
    Workbench bench(GetParam());
    // The volume's edge leaves three tenths of the second column of pixels covered.
    View view = viewAlongZ({1.2, 3.5, 0}, 2, 2);
    view.settings.samples = 64;
    view.layers = {{layerOf(glm::dvec3(1), {{0, 1}})}};
    const Image image = bench.run(
        bench.prepare(view, makeVolume({2, 8, 1}, ScalarType::UInt8, [](glm::dvec3) { return 1; })));
    EXPECT_EQ(image.pixel(0, 0)[0], 255);
    EXPECT_NEAR(image.pixel(1, 0)[0], 0.3 * 255, 10);
}

TEST_P(Job, BackdropEndsTheRayAtItsDepth) {
    Workbench bench(GetParam());
    View view = viewAlongZ({1.5, 0, 9.5}, 1, 1);
    view.settings.size = {4, 1};
    view.camera.position->z = 29.5;
    view.step = 0.7;
    view.opacityDistance = 1;
    view.layers = {{layerOf({1, 0, 0}, {{0, 0.1}})}};
    kernels::Job job =
        bench.prepare(view, makeVolume({4, 1, 20}, ScalarType::UInt8, [](glm::dvec3) { return 1; }));
    const std::array<kernels::BackdropPixel, 4> backdrop{
        {{5 / 0.7F, {0, 255, 0, 255}}, {14.5F / 0.7F, {0, 255, 0, 255}}, {50 / 0.7F, {0, 255, 0, 255}}, {}}};
    const auto buffer = bench.lane().upload(std::as_bytes(std::span(backdrop)));
    job.backdrop = static_cast<const kernels::BackdropPixel*>(buffer->data());
    job.surfaces = 1;
    const Image image = bench.run(job);
    const std::array<double, 4> lengths{0, 4.5, 20, 20};
    for (int x = 0; x < 4; ++x) {
        const double passed = std::pow(0.9, lengths[x]);
        EXPECT_NEAR(image.pixel(x, 0)[0], 255 * (1 - passed), 0.7) << x;
        EXPECT_NEAR(image.pixel(x, 0)[1], x < 3 ? 255 * passed : 0, 0.7) << x;
    }
}

// Mesa's software driver serves where there is no GPU.
TEST(OpenGl, DrawsAPixelBufferWithoutADisplay) {
    const EglDisplay display(std::nullopt);
    const GlContext context(display);
    std::vector<std::uint8_t> rgba;
    Image expected(5, 3, 3);
    for (std::uint8_t i = 0; i < 15; ++i) {
        const std::array<std::uint8_t, 4> pixel{i, static_cast<std::uint8_t>(17 * i),
                                                static_cast<std::uint8_t>(200 - i), 255};
        rgba.insert(rgba.end(), pixel.begin(), pixel.end());
        std::memcpy(expected.pixel(i % 5, i / 5), pixel.data(), 3);
    }
    EXPECT_TRUE(std::isinf(psnr(drawPixelBuffer(makePixelBuffer(rgba.size(), rgba.data()), 5, 3), expected)));
    EXPECT_THROW(linkProgram("not a shader", ""), Error);
}

TEST(OpenGl, NamesTheCudaDeviceThatItCannotFind) {
    try {
        const EglDisplay display(99);
        FAIL();
    } catch (const Error& error) {
        EXPECT_NE(std::string(error.what()).find("CUDA device 99"), std::string::npos) << error.what();
    }
}

}  // namespace
}  // namespace voxcast::testing
