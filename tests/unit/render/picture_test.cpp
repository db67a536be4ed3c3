// These tests check that two ways of drawing a picture agree.
#include <cmath>
#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Picture);

const Index3 kSize{45, 38, 51};

/// Returns values from 0 to 100: three blobs of different sizes on a flat background.
double blobs(glm::dvec3 at) {
    const auto blob = [&](glm::dvec3 centre, double radius) {
        return std::max(0.0, 1 - glm::distance(at, centre) / radius);
    };
    return std::round(100 * std::max({blob({15, 15, 18}, 14), blob({33, 24, 36}, 10), blob({30, 8, 8}, 5)}));
}

View fittedLitView() {
    View view{.settings = {.size = {160, 120}, .format = ImageFormat::Png}};
    view.layers = {{{.look = {.window = Interval{0, 100},
                              .opacity = OpacityCurve{{{0.1, 0}, {0.6, 0.3}}, true},
                              .color = ColorCurve{{{0.1, {1, 0.3, 0.1}}, {0.6, {0.6, 0.9, 1}}}, true}}}}};
    return view;
}

TEST_P(Picture, IsTheSameForEveryStoredType) {
    const Image expected = draw(fittedLitView(), makeVolume(kSize, ScalarType::Float32, blobs));
    ASSERT_GT(coverage(expected), 0.05);
    struct Storage {
        ScalarType type;
        double slope;
        double intercept;
    };
    for (const Storage& storage : std::vector<Storage>{{ScalarType::UInt8, 1, 0},
                                                       {ScalarType::Int8, 0.5, 64},
                                                       {ScalarType::UInt16, 1.0 / 512, -20},
                                                       {ScalarType::Int16, -1.0 / 512, 50},
                                                       {ScalarType::UInt32, 1e-6, 0},
                                                       {ScalarType::Int64, 1, 1000},
                                                       {ScalarType::Float32, 1e11, 0},
                                                       {ScalarType::Float64, 1e-10, 0}}) {
        VolumeHeader header = makeHeader(kSize, storage.type);
        header.slope = storage.slope;
        header.intercept = storage.intercept;
        const VolumePtr volume = makeVolume(
            header, [&](glm::dvec3 at) { return (blobs(at) - storage.intercept) / storage.slope; });
        EXPECT_GT(psnr(draw(fittedLitView(), volume), expected), 50) << nameOf(storage.type);
    }
}

TEST_P(Picture, IsTheSameForNanometresAndKilometresFarFromTheOrigin) {
    const Image expected = draw(fittedLitView(), makeVolume(kSize, ScalarType::UInt8, blobs));
    for (const double spacing : {1e-9, 1e6}) {
        VolumeHeader header = makeHeader(kSize, ScalarType::UInt8, glm::dvec3(spacing));
        header.levels[0].indexToWorld[3] = glm::dvec4(glm::dvec3(1e8 * spacing), 1);
        EXPECT_GT(psnr(draw(fittedLitView(), makeVolume(header, blobs)), expected), 55) << spacing;
    }
}

TEST_P(Picture, KeepsAPeakOneValueWide) {
    for (const double peak : {-32768.0, -32767.0, 1234.0, 32767.0}) {
        const std::array<double, 6> values{-32768, -32767, 1233, 1234, 1235, 32767};
        const VolumePtr stripes = makeVolume({24, 24, 24}, ScalarType::Int16, [&](glm::dvec3 at) {
            return values[static_cast<int>(at.x) / 4];
        });
        View view = viewAlongZ(glm::dvec3(11.5), 24, 24);
        view.layers = {{layerOf(glm::dvec3(1), {{peak - 1, 0}, {peak, 1}, {peak + 1, 0}})}};
        // A colour ramp over all values leaves the table one entry for each.
        view.layers->front().look.color = ColorCurve{{{-32768, {1, 0, 0}}, {32767, {1, 1, 1}}}};
        const Image image = draw(view, stripes);
        for (int x = 0; x < 24; ++x)
            EXPECT_EQ(image.pixel(x, 12)[0], values[x / 4] == peak ? 255 : 0) << peak << " at " << x;
    }
}

TEST_P(Picture, KeepsANarrowPeakInAWideRangeOfFloats) {
    const VolumePtr volume = makeVolume({8, 8, 8}, ScalarType::Int32,
                                        [](glm::dvec3 at) { return at == glm::dvec3(0) ? 1e6 : 1234; });
    View view = viewAlongZ(glm::dvec3(3.5), 8, 8);
    view.layers = {{layerOf(glm::dvec3(1), {{1233, 0}, {1234, 1}, {1235, 0}})}};
    view.layers->front().look.color = ColorCurve{{{0, {1, 0, 0}}, {1e6, {1, 1, 1}}}};
    EXPECT_EQ(draw(view, volume).pixel(4, 4)[0], 255);
}

TEST_P(Picture, LeavesABackgroundAtTheFootOfARampClear) {
    const VolumePtr volume = makeVolume({16, 16, 64}, ScalarType::Float32, [](glm::dvec3 at) {
        if (at.x > 0) return 0.0;
        return at.y > 0 ? 100 : -0.05;
    });
    View view = viewAlongZ({7.5, 7.5, 31.5}, 16, 16);
    for (const double knee : {3.0, 5.0, 20.0, 47.0, 99.0}) {
        view.layers = {{layerOf(glm::dvec3(1), {{0, 0}, {knee, 0.5}, {110, 1}})}};
        const Image image = draw(view, volume);
        EXPECT_EQ(image.pixel(0, 8)[0], 255) << knee;
        EXPECT_EQ(image.pixel(8, 8)[0], 0) << knee;
    }
}

TEST_P(Picture, IsNotChangedByPaddingOrAHotVoxelOutOfSight) {
    const auto scan = [](ScalarType type, double padding, double hidden) {
        return makeVolume(kSize, type, [=](glm::dvec3 at) {
            if (at == glm::dvec3(15, 15, 18)) return hidden;
            return at.z > 47 ? padding : 30 * blobs(at) - 1000;
        });
    };
    const View byDefault{.settings = {.size = {96, 96}, .format = ImageFormat::Png}};
    View chosen = byDefault;
    chosen.layers = {{layerOf(glm::dvec3(1), {{0, 0}, {100, 1}})}};
    chosen.layers->front().look.color = ColorCurve{{{0, {1, 0.5, 0}}, {1e6, {1, 1, 1}}}};
    for (const View& view : {byDefault, chosen}) {
        const Image expected = draw(view, scan(ScalarType::Int16, -1000, 2000));
        ASSERT_GT(coverage(expected), 0.03);
        for (const double padding : {-3024.0, -8192.0, -32768.0, -1e30}) {
            const ScalarType type = padding < -32768 ? ScalarType::Float32 : ScalarType::Int16;
            EXPECT_GT(psnr(draw(view, scan(type, padding, 2000)), expected), 50) << padding;
        }
        EXPECT_GT(psnr(draw(view, scan(ScalarType::Float32, -1000, 1e6)), expected), 50);
    }
}

TEST_P(Picture, ByDefaultShowsALargeSinglePlaneAsAnImage) {
    const VolumePtr sheet =
        makeVolume({2048, 2048, 1}, ScalarType::UInt8, [](glm::dvec3 at) { return at.x < 1024 ? 0 : 200; });
    const Image image = draw({.settings = {.size = {32, 32}, .format = ImageFormat::Png}}, sheet);
    EXPECT_EQ(image.pixel(8, 16)[0], 0);
    EXPECT_EQ(image.pixel(24, 16)[0], 255);
}

TEST_P(Picture, ShowsAVolumeThatLiesFarBeyondTheTarget) {
    View view = fittedLitView();
    view.camera = {.target = glm::dvec3(22, 19, 25) - 300.0 * glm::dvec3(-0.5, 1, -0.4)};
    EXPECT_GT(coverage(draw(view, makeVolume(kSize, ScalarType::UInt8, blobs))), 0.003);
}

TEST_P(Picture, WithRowsTooCostlyForOneJobHasNoSeams) {
    // The volume is opaque, so the rays stop at once although their estimated cost is high.
    const VolumePtr ramp = makeVolume({2, 2, 32}, ScalarType::Float32, [](glm::dvec3 at) { return at.x; });
    View view = viewAlongZ({0.5, 0.5, 32}, 2.0 / 5000, 2);
    view.settings.size = {5000, 2};
    view.settings.samples = 64;
    view.step = 0.001;
    view.layers = {{layerOf(glm::dvec3(1), {{0, 1}})}};
    view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(0)}, {1, glm::dvec3(1)}}};
    const Image image = draw(view, ramp);
    for (int x = 0; x < 5000; ++x) ASSERT_NEAR(image.pixel(x, x % 2)[1], 255 * (x + 0.5) / 5000, 1.2) << x;
}

TEST_P(Picture, ShowsWhatIsNotFiniteAsEmptyWithoutADarkRim) {
    const std::array<double, 3> holes{std::nan(""), kIdentical, -kIdentical};
    const VolumePtr volume = makeVolume({24, 24, 8}, ScalarType::Float32, [&](glm::dvec3 at) {
        return at.x < 12 ? 5 : holes[static_cast<int>(at.y) / 8];
    });
    View view = viewAlongZ({11.5, 11.5, 3.5}, 24, 96);
    view.settings.lighting = Lighting::Phong;
    view.layers = {{layerOf(glm::dvec3(1), {{0, 1}})}};
    const Image image = draw(view, volume);
    for (int y = 0; y < 96; y += 5) {
        for (int x = 0; x < 96; ++x)
            expectColor(image, x, y, x < 48 ? phong(kWhite, {0, 0, 1}) : glm::dvec3(0));
    }
}

TEST_P(Picture, ByDefaultShowsAnyValues) {
    const View view{.settings = {.size = {96, 96}, .format = ImageFormat::Png}};
    const Image expected = draw(view, makeVolume(kSize, ScalarType::Float32, blobs));
    ASSERT_GT(coverage(expected), 0.03);
    for (const double scale : {1e-11, 1e10}) {
        const auto scaled = [&](glm::dvec3 at) { return blobs(at) * scale; };
        EXPECT_GT(psnr(draw(view, makeVolume(kSize, ScalarType::Float32, scaled)), expected), 40) << scale;
    }
    for (const double hot : {6e4, 1e30}) {
        const auto withHotVoxel = [&](glm::dvec3 at) {
            return at == glm::dvec3(15, 15, 18) ? hot : blobs(at);
        };
        const ScalarType type = hot < 65536 ? ScalarType::UInt16 : ScalarType::Float32;
        const double without = coverage(draw(view, makeVolume(kSize, type, blobs)));
        EXPECT_NEAR(coverage(draw(view, makeVolume(kSize, type, withHotVoxel))) / without, 1, 0.15) << hot;
    }
    for (const double constant : {0.0, -7.0, 1e12}) {
        EXPECT_GT(coverage(draw(
                      view, makeVolume(kSize, ScalarType::Float32, [&](glm::dvec3) { return constant; }))),
                  0.3);
    }
    const auto oneVoxel = [](glm::dvec3 at) { return at == glm::dvec3(20) ? 9 : 0; };
    EXPECT_GT(coverage(draw(view, makeVolume(kSize, ScalarType::UInt8, oneVoxel))), 0);
    EXPECT_EQ(
        coverage(draw(view, makeVolume(kSize, ScalarType::Float32, [](glm::dvec3) { return std::nan(""); }))),
        0);
}

TEST_P(Picture, ComesAsAJpegOfAnySizeAndQuality) {
    const VolumePtr volume = makeVolume(kSize, ScalarType::UInt8, blobs);
    View view = fittedLitView();
    for (const auto& size : {std::array{640, 480}, {1, 1}, {333, 257}, {7, 1500}, {1500, 1100}}) {
        view.settings = {.size = size, .samples = 1, .format = ImageFormat::Png};
        const Image exact = draw(view, volume);
        view.settings = {.size = size, .samples = 1, .quality = 95};
        const double fine = psnr(draw(view, volume), exact);
        EXPECT_GT(fine, 38) << size[0] << "x" << size[1];
        view.settings.quality = 10;
        if (size[0] > 100) {
            EXPECT_LT(psnr(draw(view, volume), exact), fine - 5);
        }
    }
}

TEST_P(Picture, LargerThanALanesTargetHasNoSeams) {
    const VolumePtr ramp = makeVolume({2, 2, 1}, ScalarType::Float32, [](glm::dvec3 at) { return at.y; });
    View view = viewAlongZ({0.5, 0.5, 0}, 1, 3400);
    view.layers = {{layerOf(glm::dvec3(1), {{0, 1}})}};
    view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(1)}, {1, glm::dvec3(0)}}};
    const Image image = draw(view, ramp);
    for (int y = 0; y < 3400; ++y) ASSERT_NEAR(image.pixel(y, y)[1], 255 * (y + 0.5) / 3400, 1.2) << y;
}

class Gpu : public ::testing::Test {
protected:
    void SetUp() override { requireBackend(BackendChoice::Cuda); }
};

TEST_F(Gpu, AgreesWithTheCpu) {
    double worst = kIdentical;
    for (const ScalarType type : {ScalarType::UInt8, ScalarType::Int16, ScalarType::Float32}) {
        const VolumePtr volume = makeVolume(kSize, type, blobs, {1, 1.3, 0.8});
        for (int variant = 0; variant < 8; ++variant) {
            View view = fittedLitView();
            view.settings.lighting = static_cast<Lighting>(variant & 1);
            view.layers->front().interpolation = static_cast<Interpolation>(variant >> 1 & 1);
            if (variant >= 4) view.layers->push_back(layerOf({0, 1, 0}, {{1, 0}, {10, 0.02}}));
            const double decibels = psnr(draw(*sharedRenderer(BackendChoice::Cuda), view, {volume}),
                                         draw(*sharedRenderer(BackendChoice::Cpu), view, {volume}));
            EXPECT_GE(decibels, 40) << nameOf(type) << ", variant " << variant;
            worst = std::min(worst, decibels);
        }
    }
    std::cout << "The least agreement is " << worst << " dB\n";
}

TEST_F(Gpu, DrawsTheSameIntoEveryTargetForEveryEncoder) {
    const VolumePtr volume = makeVolume(kSize, ScalarType::UInt8, blobs);
    const Image expected = draw(*sharedRenderer(BackendChoice::Cuda), fittedLitView(), {volume});
    View asJpeg = fittedLitView();
    asJpeg.settings = {.size = asJpeg.settings.size, .quality = 100};
    for (const TargetChoice target : {TargetChoice::Pbo, TargetChoice::Device}) {
        for (const EncoderChoice encoder : {EncoderChoice::Nvjpeg, EncoderChoice::Turbojpeg}) {
            Renderer renderer({.target = target, .encoder = encoder, .lanes = 1});
            EXPECT_EQ(renderer.info().target, target == TargetChoice::Pbo ? "pbo" : "device");
            EXPECT_EQ(renderer.info().encoder, encoder == EncoderChoice::Nvjpeg ? "nvjpeg" : "turbojpeg");
            EXPECT_EQ(psnr(draw(renderer, fittedLitView(), {volume}), expected), kIdentical);
            EXPECT_GT(psnr(draw(renderer, asJpeg, {volume}), expected), 38);
        }
    }
}

}  // namespace
}  // namespace voxcast::testing
