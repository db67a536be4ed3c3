// Environments, the lens and the graded background, against closed forms.
#include <numbers>

#include <glm/trigonometric.hpp>

#include "render/image/encode/encode.h"
#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Studios);

constexpr std::array kEnvironments{Environment::Softbox, Environment::Rim, Environment::Sky};

TEST(Environments, EachGivesAsMuchLightAsAnEvenOne) {
    for (const Environment environment : kEnvironments) {
        const Studio studio = studioOf(environment);
        glm::dvec3 light = studio.even;
        for (const StudioLamp& lamp : studio.lamps) light += lamp.strength / 4.0;
        EXPECT_NEAR(light.x + light.y + light.z, 3, 1e-9);
    }
}

/// Integrates Lambert's law over each lamp's disc.
glm::dvec3 lightOn(glm::dvec3 normal, const Studio& studio) {
    constexpr int kSteps = 32;
    glm::dvec3 light = studio.even;
    for (const StudioLamp& lamp : studio.lamps) {
        const glm::dvec3 middle = glm::normalize(lamp.direction);
        const glm::dvec3 first = glm::normalize(glm::cross(middle, glm::dvec3(0, 0, 1)));
        for (int ring = 0; ring < kSteps; ++ring) {
            const double radius = std::tan(glm::radians(lamp.angle)) * std::sqrt((ring + 0.5) / kSteps);
            for (int spoke = 0; spoke < kSteps; ++spoke) {
                const double turn = 2 * std::numbers::pi * spoke / kSteps;
                const glm::dvec3 aside = first * std::cos(turn) + glm::cross(middle, first) * std::sin(turn);
                const double cosine = glm::dot(normal, glm::normalize(middle + aside * radius));
                light += lamp.strength * (std::max(0.0, cosine) / (kSteps * kSteps));
            }
        }
    }
    return light;
}

View ballIn(Environment environment, double height, int side, int samples) {
    View view = viewAlongZ(kCentre, height, side);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = samples;
    view.opacityDistance = 1;
    view.light.environment = environment;
    view.layers = {{layerOf(kWhite * toDisplay(0.5), {{kRadius, 1}, {kRadius, 0}})}};
    return view;
}

TEST_P(Studios, MattSphereTakesEachLampByLambertsLawFromAnySide) {
    const VolumePtr ball = distanceField();
    for (const Environment environment : kEnvironments) {
        View view = ballIn(environment, 27, 12, 256);
        view.light.key = glm::dvec3(0);
        view.light.ambient = glm::dvec3(0.3);
        view.light.specular = 0;
        View turned = view;
        turned.camera.position = kCentre + glm::dvec3(270, 0, 0);
        turned.camera.up = {0, 0, 1};
        for (const Image& image : {draw(view, ball), draw(turned, ball)}) {
            for (int i = 0; i < 12 * 12; i += 5) {
                glm::dvec3 normal = (pointOf(view, i % 12, i / 12) - kCentre) / kRadius;
                normal.z = std::sqrt(1 - glm::dot(normal, normal));
                const glm::dvec3 light = 0.5 * 0.3 * lightOn(normal, studioOf(environment));
                expectColor(image, i % 12, i / 12,
                            {toDisplay(light.x), toDisplay(light.y), toDisplay(light.z)}, 4);
            }
        }
    }
}

TEST_P(Studios, QuickAndDenoisedFramesLookLikeTheFinishedOne) {
    const VolumePtr ball = distanceField();
    for (const Environment environment : kEnvironments) {
        const auto view = resolved(ballIn(environment, 48, 32, 256), {ball});
        FrameSpec spec = FrameSpec::of(view->settings);
        const Image finished = decodePng(renderAndWait(renderer(), {view, spec}).image);
        spec.quick = true;
        EXPECT_GT(psnr(decodePng(renderAndWait(renderer(), {view, spec}).image), finished), 25);
        EXPECT_GT(psnr(draw(ballIn(environment, 48, 32, 8), ball), finished), 33);
    }
}

/// The share of a disc of radius 1 that lies beyond a line `offset` from its middle.
double discBeyond(double offset) {
    const double at = std::clamp(offset, -1.0, 1.0);
    return (std::acos(at) - at * std::sqrt(1 - at * at)) / std::numbers::pi;
}

TEST_P(Studios, AnEdgeOutOfFocusIsBlurredByTheDiscOfTheLens) {
    // A thin white sheet at z = 0 covers x < 31.5. The camera is 200 away, and one pixel is 1 wide there.
    const VolumePtr sheet =
        makeVolume({32, 64, 1}, ScalarType::UInt8, [](glm::dvec3) { return 1; }, {1, 1, 0.01});
    const MeshesById meshes{{"sheet", sheetMesh({0, 31.5, 0}, {31.5, 0, 0}, {0, 32, 0})}};
    for (const bool orthographic : {true, false}) {
        for (const bool asMesh : {false, true}) {
            View view = viewAlongZ({31.5, 31.5, 0}, 20, 20);
            view.settings.samples = 128;
            view.opacityDistance = 1e-3;
            view.layers = {{layerOf(kWhite, {{0, asMesh ? 0.0 : 1.0}})}};
            if (asMesh) view.meshes = {{"sheet", kWhite}};
            if (!orthographic) view.camera.height.reset();
            view.camera.fov = 2 * glm::degrees(std::atan(10.0 / 200));
            view.camera.aperture = 10;
            const Image sharp = testing::draw(renderer(), view, {sheet}, meshes);
            expectColor(sharp, 9, 10, kWhite);
            expectColor(sharp, 10, 10, glm::dvec3(0));

            view.camera.focus = 120;
            const double radius = 80 * std::tan(glm::radians(5.0));
            const Image blurred = testing::draw(renderer(), view, {sheet}, meshes);
            for (int x = 0; x < 20; ++x)
                expectColor(blurred, x, 10, kWhite * discBeyond((x - 9.5) / radius), 9);
            EXPECT_NEAR(pick(renderer(), resolved(view, {sheet}, meshes), 9, 10).value().x, 31, 0.01);
        }
    }
}

TEST_P(Studios, BackgroundRunsFromEdgeToEdgeInEveryModeAndStrip) {
    for (const Mode mode : {Mode::Composite, Mode::Isosurface, Mode::Mip, Mode::Average, Mode::Slice}) {
        for (const Lighting lighting : {Lighting::None, Lighting::Cinematic}) {
            View view = blockView(glm::dvec3(0), 0.05);
            view.settings.mode = mode;
            view.settings.lighting = lighting;
            view.settings.background = {1, 0, 0.5, 1};
            view.settings.backgroundTop = {0, 1, 0.5, 1};
            view.light.specular = 0;
            FrameRequest request{resolved(view, {uniformBlock()}), FrameSpec::of(view.settings)};
            request.spec.rows = {5, 11};
            const Image image = decodePng(renderAndWait(renderer(), request).image);
            const auto colorOfRow = [](int y) { return glm::dvec3((y + 0.5) / 16, 1 - (y + 0.5) / 16, 0.5); };
            for (int y = 5; y < 16; ++y) expectColor(image, 0, y - 5, colorOfRow(y));
            if (mode == Mode::Composite)
                expectColor(image, 8, 3, colorOfRow(8) * (1 - absorbed(0.05, 20)), 1.5);
        }
    }
}

}  // namespace
}  // namespace voxcast::testing
