// Shadows and path tracing, against the physics of simple scenes.
#include "render/backend/make_backend.h"
#include "render/frame/tile_sampler.h"
#include "render/image/encode/encode.h"
#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Light);

/// The mean light of a path-traced picture's red, where it is below the tone curve's shoulder.
double meanLight(const Image& image) {
    double sum = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) sum += std::pow(image.pixel(x, y)[0] / 255.0, 2.2);
    }
    return sum / image.width() / image.height();
}

/// A floor of value 100 up to z = 5.5, and where x > 31.5 a roof of value 200 from z = 19.5 to 23.5.
VolumePtr floorAndRoof() {
    return makeVolume({64, 64, 32}, ScalarType::UInt8, [](glm::dvec3 at) {
        if (at.z < 6) return 100;
        return at.x > 31 && at.z >= 20 && at.z < 24 ? 200 : 0;
    });
}

/// From between floor and roof, with one pixel a voxel along x.
View underRoof(Lighting lighting, double roofOpacity) {
    View view = viewAlongZ({31.5, 31.5, 0}, 1, 1);
    view.settings.size = {64, 1};
    view.settings.lighting = lighting;
    view.camera.position->z = 12;
    view.opacityDistance = 1;
    view.layers = {{layerOf(kWhite, {{50, 0}, {50, 1}, {150, 1}, {150, roofOpacity}})}};
    view.layers->front().interpolation = Interpolation::Nearest;
    view.light = {.direction = glm::dvec3(0, 0, 1),
                  .angle = 1,
                  .key = glm::dvec3(0.4),
                  .ambient = glm::dvec3(0),
                  .specular = 0};
    return view;
}

TEST_P(Light, ShadowOfATranslucentRoofFollowsBeersLaw) {
    const Image image = draw(underRoof(Lighting::Shadows, 0.2), floorAndRoof());
    expectColor(image, 15, 0, kWhite * 0.4, 1.5);
    expectColor(image, 48, 0, kWhite * 0.4 * std::pow(0.8, 4), 1.5);
}

TEST_P(Light, MatterSeenThroughNearerMatterIsLitWhereItLies) {
    // From above, the roof lets 41% through to the floor, which it also shades to 41%.
    View view = underRoof(Lighting::Shadows, 0.2);
    view.camera.position->z = 99;
    view.layers->front().look.color = ColorCurve{{{100, {1, 0, 0}}, {200, {0, 0, 0}}}};
    view.light.key = glm::dvec3(1);
    expectColor(draw(view, floorAndRoof()), 48, 0, {std::pow(0.8, 8), 0, 0}, 1.5);
}

TEST_P(Light, ShadowFallsAlongTheLightAndSoftensWithItsSize) {
    for (const Lighting lighting : {Lighting::Shadows, Lighting::Cinematic}) {
        View view = underRoof(lighting, 1);
        view.settings.samples = lighting == Lighting::Cinematic ? 256 : 1;
        view.light.direction = {0.5, 0, 1};
        view.light.bounces = 1;
        const double lit = 0.4 / std::hypot(0.5, 1);
        const glm::dvec3 shown(lighting == Lighting::Cinematic ? toDisplay(lit) : lit);
        // The roof's top edge, 18 above the floor, throws the shadow's edge to x = 22.5.
        const Image hard = draw(view, floorAndRoof());
        expectColor(hard, 20, 0, shown, 3);
        expectColor(hard, 27, 0, glm::dvec3(0), 3);

        view.light.angle = 20;
        const Image soft = draw(view, floorAndRoof());
        const auto penumbra = [&](const Image& image) {
            int width = 0;
            for (int x = 8; x < 40; ++x)
                width += image.pixel(x, 0)[0] > 8 && image.pixel(x, 0)[0] < 235 * shown.x ? 1 : 0;
            return width;
        };
        EXPECT_GT(penumbra(soft), penumbra(hard) + 1);
    }
}

TEST_P(Light, AmbientLightIsWholeInTheOpenAndLessUnderARoof) {
    View view = underRoof(Lighting::Shadows, 1);
    view.light.key = glm::dvec3(0);
    view.light.ambient = glm::dvec3(0.8);
    const Image image = draw(view, floorAndRoof());
    EXPECT_LT(image.pixel(48, 0)[0], 0.5 * 0.8 * 255);
    EXPECT_LT(image.pixel(48, 0)[0], image.pixel(30, 0)[0]);
    EXPECT_LT(image.pixel(30, 0)[0], image.pixel(4, 0)[0]);
    // What is cut away hides nothing.
    view.cuts.clip = {{{0, 0, 15}, {0, 0, -1}}};
    expectColor(draw(view, floorAndRoof()), 48, 0, kWhite * 0.8, 0.08 * 255);
}

View furnace(glm::dvec3 target, double height, int side, int samples) {
    View view = viewAlongZ(target, height, side);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = samples;
    view.opacityDistance = 1;
    view.light = {.key = glm::dvec3(0), .ambient = glm::dvec3(0.4), .specular = 0.8, .bounces = 256};
    return view;
}

TEST_P(Light, WhiteMatterVanishesInAFurnace) {
    // Fog, and hollows whose glossy walls pass light back and forth.
    const VolumePtr lumps = makeVolume({32, 32, 32}, ScalarType::Float32, [](glm::dvec3 at) {
        return std::max(
            0.0, 14 - glm::distance(at, glm::dvec3(15.5)) + 4 * std::sin(at.x / 2) * std::sin(at.y / 2));
    });
    View view = furnace(glm::dvec3(15.5), 36, 24, 32);
    view.settings.background = {glm::dvec3(toDisplay(0.4)), 1};
    view.layers = {{layerOf(kWhite, {{0, 0.03}, {2, 0.03}, {5, 0.4}})}};
    for (const bool denoise : {true, false}) {
        view.settings.denoise = denoise;
        const Image image = draw(view, lumps);
        for (int i = 0; i < 24 * 24; ++i) expectColor(image, i % 24, i / 24, kWhite * toDisplay(0.4), 3);
        EXPECT_NEAR(meanLight(image), 0.4, 0.003);
    }

    // Grey matter must not.
    view.layers->front().look.color = ColorCurve{{{0, kWhite * 0.9}}};
    EXPECT_LT(meanLight(draw(view, lumps)), 0.37);
}

TEST_P(Light, DeepFogReflectsWhatChandrasekharsFunctionSays) {
    const VolumePtr fog = makeVolume(
        {8, 8, 5}, ScalarType::UInt8, [](glm::dvec3 at) { return at.z < 4 ? 1 : 0; }, glm::dvec3(10));
    // An albedo, and H(1) for isotropic scattering.
    // Seen face on, a half space reflects 1 - H sqrt(1 - albedo).
    for (const auto& [albedo, h] : {std::pair{0.5, 1.2513}, {0.8, 1.5982}, {0.9, 1.8501}}) {
        View view = furnace({35, 35, 15}, 2, 8, 256);
        view.layers = {{layerOf(kWhite * toDisplay(albedo), {{0, 0}, {1, 0.6}, {1e6, 0.7}})}};
        // In so wide a window, the fog's top is too faint an edge to be a surface.
        view.layers->front().look.window = {0, 1e6};
        view.step = 0.00625;
        view.layers->front().interpolation = Interpolation::Nearest;
        EXPECT_NEAR(meanLight(draw(view, fog)) / 0.4, 1 - h * std::sqrt(1 - albedo), 0.01) << albedo;
    }
}

TEST_P(Light, MattSphereFollowsLambertsLaw) {
    View view = furnace(kCentre, 24, 8, 64);
    const glm::dvec3 light = glm::normalize(glm::dvec3(1, 1, 2));
    view.light = {
        .direction = light, .angle = 0, .key = glm::dvec3(0.6), .ambient = glm::dvec3(0.1), .specular = 0};
    view.layers = {{layerOf(kWhite * toDisplay(0.5), {{kRadius, 1}, {kRadius, 0}})}};
    const Image image = draw(view, distanceField());
    for (int i = 0; i < 64; ++i) {
        glm::dvec3 normal = (pointOf(view, i % 8, i / 8) - kCentre) / kRadius;
        normal.z = std::sqrt(1 - glm::dot(normal, normal));
        expectColor(image, i % 8, i / 8,
                    kWhite * toDisplay(0.5 * (0.1 + 0.6 * std::max(0.0, glm::dot(normal, light)))), 3);
    }
}

TEST_P(Light, PathsSeeAsMuchOfTheBackgroundAsCompositingDoes) {
    View view = blockView(glm::dvec3(0), 0.05);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = 256;
    view.settings.background = {1, 1, 1, 1};
    view.light.specular = 0;
    expectColor(draw(view, uniformBlock()), 8, 8, kWhite * (1 - absorbed(0.05, 20)), 1.5);
}

View cinematicBall() {
    View view = viewAlongZ(kCentre, 48, 40);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = 48;
    view.layers = {{layerOf({0.9, 0.7, 0.5}, {{kRadius - 1, 1}, {kRadius, 0}})}};
    return view;
}

TEST_P(Light, QuickFrameLooksLikeThePathTracedOne) {
    const auto view = resolved(cinematicBall(), {distanceField()});
    FrameSpec spec = FrameSpec::of(view->settings);
    const Image finished = decodePng(renderAndWait(renderer(), {view, spec}).image);
    spec.quick = true;
    EXPECT_GT(psnr(decodePng(renderAndWait(renderer(), {view, spec}).image), finished), 25);
}

TEST_P(Light, IsosurfaceIsLitFromEitherSide) {
    const VolumePtr ramp =
        makeVolume({32, 32, 32}, ScalarType::UInt8, [](glm::dvec3 at) { return 8 * at.z; });
    for (const Lighting lighting : {Lighting::Shadows, Lighting::Cinematic}) {
        for (const double side : {-99, 99}) {
            View view = furnace(glm::dvec3(15.5), 1, 1, 64);
            view.settings.mode = Mode::Isosurface;
            view.settings.lighting = lighting;
            view.camera.position->z = side;
            view.light = {.direction = glm::dvec3(0, 0, 1),
                          .key = glm::dvec3(0.3),
                          .ambient = glm::dvec3(0.1),
                          .specular = 0};
            view.layers = {{layerOf(kWhite, {{0, 1}})}};
            view.layers->front().look.isovalue = 100;
            expectColor(draw(view, ramp), 0, 0,
                        kWhite * (lighting == Lighting::Shadows ? 0.4 : toDisplay(0.4)), 6);
        }
    }
}

TEST_P(Light, SlowPassesAreNotCutIntoStripsTooThinToFillTheProcessor) {
    const auto backend = makeBackend({.backend = GetParam()});
    const auto lane = backend->makeLane();
    const BackendLimits limits{.turnMilliseconds = 3, .fewestJobPixels = 1000};
    const FilmShape shape{64, 64, 0};
    Sums sums = shape.sumsIn(lane->allocate(shape.bytes()));
    sums.passMilliseconds = 1e6;
    TileSampler sampler({0, 0, 64, 64}, sums, 1, limits);
    PreparedJob empty{.job = {.camera = {.forward = {0, 0, 1}}, .imageSize = {64, 64}}};
    int turns = 0;
    for (; sums.film.samples == 0; ++turns) sampler.drawTurn(empty, 1, *lane);
    EXPECT_EQ(turns, 4);
}

TEST_P(Light, ConvergingFramesImproveAndEndOnTheSamePictureWithOrWithoutRoomForTheirSums) {
    const VolumePtr ball = makeVolume(
        {16, 16, 16}, ScalarType::UInt8, [](glm::dvec3 at) { return glm::distance(at * 4.0, kCentre); },
        glm::dvec3(4));
    const Image atOnce = draw(cinematicBall(), ball);
    for (const std::size_t memory : {100 << 10, 100 << 20}) {
        Renderer own({.backend = GetParam(), .lanes = 2, .memory = memory});
        FrameRequest request{.view = resolved(cinematicBall(), {ball}), .sums = makeSums()};
        request.spec = FrameSpec::of(request.view->settings);
        request.spec.milliseconds = 0;
        std::vector<Frame> frames;
        while (frames.empty() || !frames.back().complete) {
            frames.push_back(renderAndWait(own, request));
            ASSERT_TRUE(frames.size() == 1 || frames.back().samples > frames[frames.size() - 2].samples);
        }
        ASSERT_GT(frames.size(), 1);
        EXPECT_GE(frames.front().samples, 4);
        EXPECT_LT(psnr(decodePng(frames.front().image), atOnce), 45);
        const std::size_t converging = own.residentBytes();
        request.spec.milliseconds.reset();
        EXPECT_EQ(psnr(decodePng(renderAndWait(own, request).image), atOnce), kIdentical);
        EXPECT_EQ(converging - own.residentBytes(), memory > (1 << 20) ? 40 * 40 * 80 : 0);
    }
}

}  // namespace
}  // namespace voxcast::testing
