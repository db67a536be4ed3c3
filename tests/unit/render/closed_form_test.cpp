// These tests compare pictures with answers worked out on paper.
#include <cmath>
#include <numbers>

#include <glm/geometric.hpp>

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(ClosedForm);

View sphereView(double opacity, int side) {
    View view = viewAlongZ(kCentre, 64, side);
    view.step = 0.25;
    view.opacityDistance = 1;
    view.layers = {{layerOf(kWhite, {{kRadius, opacity}, {kRadius, 0}})}};
    return view;
}

/// Expects white within `radius` of the centre and black outside, to within `margin` pixels.
void expectDisc(const Image& image, double radius, double margin) {
    int wrong = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            const double distance = std::hypot(x + 0.5 - image.width() / 2.0, y + 0.5 - image.height() / 2.0);
            if (std::abs(distance - radius) > margin && image.pixel(x, y)[0] != (distance < radius ? 255 : 0))
                ++wrong;
        }
    }
    EXPECT_EQ(wrong, 0);
}

TEST_P(ClosedForm, ABlockAbsorbsTheSameAtEveryStep) {
    const glm::dvec3 color(1, 0.5, 0.25);
    for (const ScalarType type : {ScalarType::UInt8, ScalarType::Int16, ScalarType::Float32}) {
        const VolumePtr slab = uniformBlock(type);
        for (const double step : {0.05, 0.25, 0.7, 1.0, 3.0, 7.3, 25.0}) {
            SCOPED_TRACE(::testing::Message() << nameOf(type) << " at step " << step);
            View view = blockView(color, 0.05);
            view.step = step;
            const Image image = draw(view, slab);
            expectColor(image, 8, 8, color * absorbed(0.05, 20));
            // The volume ends half a voxel past its outer centres.
            expectColor(image, 4, 11, color * absorbed(0.05, 20));
            expectColor(image, 3, 11, glm::dvec3(0));
            expectColor(image, 4, 12, glm::dvec3(0));
        }
    }
}

TEST_P(ClosedForm, DenseMatterKeepsItsOpacityAndColourAtCoarseSteps) {
    const VolumePtr sheet = makeVolume({8, 8, 1}, ScalarType::UInt8, [](glm::dvec3) { return 1; });
    View thin = blockView(kWhite, 0.8);
    View mixed = blockView({1, 0, 0}, 0.99);
    mixed.layers->push_back(layerOf({0, 1, 0}, {{0, 0.9}}));
    for (const double step : {0.25, 1.0, 2.0, 6.0}) {
        thin.step = mixed.step = step;
        expectColor(draw(thin, sheet), 8, 8, kWhite * 0.8);
        expectColor(draw(mixed, uniformBlock()), 8, 8, {2.0 / 3, 1.0 / 3, 0});
    }
}

TEST_P(ClosedForm, DensityBrightnessAndBackgroundCombine) {
    View view = blockView(kWhite, 0.02);
    view.opacityDistance = 2.5;
    view.settings.density = 3;
    view.settings.brightness = 0.5;
    view.settings.background = {0, 0.4, 0.8, 1};
    const double opacity = absorbed(0.06, 20 / 2.5);
    const Image image = draw(view, uniformBlock());
    expectColor(image, 8, 8, kWhite * (0.5 * opacity) + glm::dvec3(0, 0.4, 0.8) * (1 - opacity));
    expectColor(image, 0, 0, {0, 0.4, 0.8});
}

TEST_P(ClosedForm, TransferOffsetAndScaleMoveTheLookup) {
    View view = blockView(kWhite, 1);
    view.layers->front().look.window = Interval{50, 250};
    view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(0)}, {1, kWhite}}, true};
    view.settings.transferOffset = 0.1;
    view.settings.transferScale = 3;
    expectColor(draw(view, uniformBlock()), 8, 8, kWhite * ((0.25 - 0.1) * 3));
}

TEST_P(ClosedForm, RayStopsAtTheFirstSamplePastMaxOpacity) {
    View view = blockView(kWhite, 0.1);
    view.settings.maxOpacity = 0.45;
    expectColor(draw(view, uniformBlock()), 8, 8, kWhite * absorbed(0.1, 6));
}

TEST_P(ClosedForm, CameraInsideSeesOnlyWhatIsAhead) {
    View view = blockView(kWhite, 0.1);
    view.camera = {
        .position = glm::dvec3(3.5, 3.5, 5), .target = glm::dvec3(3.5, 3.5, 0), .up = glm::dvec3(0, 1, 0)};
    view.settings.size = {1, 1};
    expectColor(draw(view, uniformBlock()), 0, 0, kWhite * absorbed(0.1, 5.5));
}

TEST_P(ClosedForm, NearerMatterHidesFartherMatter) {
    const VolumePtr halves =
        makeVolume({8, 8, 20}, ScalarType::UInt8, [](glm::dvec3 at) { return at.z < 10 ? 0 : 200; });
    View view = blockView(kWhite, 0.1);
    view.layers->front().look.color = ColorCurve{{{0, {0, 0, 1}}, {200, {1, 0, 0}}}};
    const double half = absorbed(0.1, 10);
    expectColor(draw(view, halves), 8, 8, {half, 0, (1 - half) * half});
}

TEST_P(ClosedForm, LayersInOnePlaceShareTheColourByExtinction) {
    View view = blockView({1, 0, 0}, 0.02);
    view.layers->push_back(layerOf({0, 1, 0}, {{0, 0.06}}));
    const double red = -std::log(0.98);
    const double green = -std::log(0.94);
    for (const double step : {0.5, 3.0}) {
        view.step = step;
        expectColor(draw(view, uniformBlock()), 8, 8,
                    glm::dvec3(red, green, 0) / (red + green) * (1 - std::exp(-20 * (red + green))));
    }
}

TEST_P(ClosedForm, AnotherVolumeIsPlacedByItsUnitAndMatrix) {
    VolumeHeader millimetres = makeHeader({8, 8, 20}, ScalarType::UInt8);
    millimetres.unit = "mm";
    VolumeHeader micrometres = makeHeader({4, 4, 4}, ScalarType::UInt8, glm::dvec3(1000));
    micrometres.unit = "um";
    const VolumePtr slab = makeVolume(millimetres, [](glm::dvec3) { return 1; });
    const VolumePtr cube = makeVolume(micrometres, [](glm::dvec3) { return 1; });

    View view = blockView({0, 0, 1}, 0.05);
    LayerRequest inFront = layerOf({1, 0, 0}, {{0, 0.2}});
    inFront.volume = cube->id;
    inFront.matrix = glm::dmat4(1);
    (*inFront.matrix)[3] = {4, 4, 30, 1};
    view.layers->push_back(inFront);
    const Image image = testing::draw(renderer(), view, {slab, cube});
    expectColor(image, 9, 6, {absorbed(0.2, 4), 0, (1 - absorbed(0.2, 4)) * absorbed(0.05, 20)});
    expectColor(image, 6, 9, {0, 0, absorbed(0.05, 20)});
}

TEST_P(ClosedForm, OrthographicSphereHasItsRadius) {
    expectDisc(draw(sphereView(1, 256), distanceField()), kRadius * 4, 0.25);
}

TEST_P(ClosedForm, PerspectiveSphereFillsItsTangentCone) {
    View view = sphereView(1, 200);
    view.settings.size = {300, 200};
    view.camera = {.position = kCentre + glm::dvec3(36, -48, 0),
                   .target = kCentre,
                   .up = glm::dvec3(0, 0, 1),
                   .fov = 50};
    const double radius = 100 * std::tan(std::asin(kRadius / 60)) / std::tan(25 * std::numbers::pi / 180);
    expectDisc(draw(view, distanceField()), radius, 0.25);
}

TEST_P(ClosedForm, TranslucentSphereAbsorbsAlongItsChords) {
    View view = sphereView(0.03, 64);
    view.step = 0.1;
    const Image image = draw(view, distanceField());
    for (int x = 32; x < 50; ++x) {
        const double offAxis = std::hypot(x - 31.5, 0.5);
        expectColor(image, x, 32,
                    kWhite * absorbed(0.03, 2 * std::sqrt(kRadius * kRadius - offAxis * offAxis)), 1.2);
    }
}

TEST_P(ClosedForm, SphereIsLitByPhongsFormulaWhateverTheVoxelsShape) {
    const glm::dvec3 color(0.8, 0.6, 0.4);
    View view = sphereView(1, 64);
    view.settings.lighting = Lighting::Phong;
    view.layers = {{layerOf(color, {{kRadius, 1}, {kRadius, 0}})}};
    for (const glm::dvec3 spacing : {glm::dvec3(1), glm::dvec3(0.5, 1, 2)}) {
        const Image image = draw(view, distanceField(spacing));
        for (const auto& [x, y] : {std::pair(32, 32), {28, 27}, {20, 32}, {44, 32}, {32, 18}, {40, 44}}) {
            glm::dvec3 normal = glm::dvec3(x - 31.5, 31.5 - y, 0) / kRadius;
            normal.z = std::sqrt(1 - glm::dot(normal, normal));
            expectColor(image, x, y, phong(color, normal), 2);
        }
    }
}

TEST_P(ClosedForm, RightIsForwardCrossUpAndRowsRunDown) {
    const VolumePtr corner = makeVolume({8, 8, 8}, ScalarType::UInt8,
                                        [](glm::dvec3 at) { return at.x == 7 && at.y == 6 ? 255 : 0; });
    View view = viewAlongZ(glm::dvec3(3.5), 8, 8);
    view.layers = {{layerOf(kWhite, {{0, 0}, {255, 1}})}};
    const Image image = draw(view, corner);
    for (int y = 0; y < 8; ++y) {
        for (int x = 0; x < 8; ++x) expectColor(image, x, y, x == 7 && y == 1 ? kWhite : glm::dvec3(0));
    }
}

TEST_P(ClosedForm, FiltersAreLinearOrNearest) {
    for (const ScalarType type :
         {ScalarType::UInt8, ScalarType::UInt16, ScalarType::Int16, ScalarType::Float32}) {
        // The two values differ by 1, and neither the filter nor the table may round what lies between them.
        const VolumePtr ramp = makeVolume({2, 2, 1}, type, [](glm::dvec3 at) { return 7 + at.x; });
        View view = viewAlongZ({0.5, 0.5, 0}, 2, 16);
        view.layers = {{layerOf(kWhite, {{0, 1}})}};
        view.layers->front().look.color = ColorCurve{{{7, glm::dvec3(0)}, {8, kWhite}}};
        const Image linear = draw(view, ramp);
        view.layers->front().interpolation = Interpolation::Nearest;
        const Image nearest = draw(view, ramp);
        for (int x = 0; x < 16; ++x) {
            expectColor(linear, x, 8, kWhite * std::clamp((x + 0.5) / 8 - 0.5, 0.0, 1.0), 1.5);
            expectColor(nearest, x, 8, x < 8 ? glm::dvec3(0) : kWhite);
        }
    }
}

}  // namespace
}  // namespace voxcast::testing
