// These tests compare isosurfaces, cuts, meshes and picks with answers from geometry.
#include <numeric>

#include <glm/gtc/matrix_transform.hpp>

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Surfaces);

constexpr glm::dvec3 kClay(0.8, 0.6, 0.4);

View isosurfaceView(int side) {
    View view = viewAlongZ(kCentre, 64, side);
    view.settings.mode = Mode::Isosurface;
    view.settings.lighting = Lighting::Phong;
    view.layers = {{layerOf(kClay, {{0, 0}})}};
    view.layers->front().look.isovalue = kRadius;
    return view;
}

/// Makes a volume whose values fall with the distance from its centre, and equal kRadius at that radius.
VolumePtr solidBall() {
    return makeVolume({64, 64, 64}, ScalarType::Float32,
                      [](glm::dvec3 at) { return 2 * kRadius - glm::distance(at, kCentre); });
}

TEST_P(Surfaces, IsosurfaceIsTheSphereWhateverTheStep) {
    for (const VolumePtr& volume : {distanceField(), distanceField({0.5, 1, 2}), solidBall()}) {
        for (const double step : {0.7, 4.0}) {
            View view = isosurfaceView(32);
            view.step = step;
            const Image image = draw(view, volume);
            for (int x = 0; x < 32; ++x) {
                glm::dvec3 offset = pointOf(view, x, 13) - kCentre;
                const double across = glm::length(offset);
                const auto hit = pick(renderer(), resolved(view, {volume}), x, 13);
                ASSERT_EQ(hit.has_value(), across < kRadius) << x;
                if (across > kRadius) expectColor(image, x, 13, glm::dvec3(0));
                if (across > 0.9 * kRadius) continue;
                offset.z = std::sqrt(kRadius * kRadius - across * across);
                EXPECT_LT(glm::distance(*hit, kCentre + offset), 0.06) << x;
                expectColor(image, x, 13, phong(kClay, offset / kRadius), 2);
            }
        }
    }
}

TEST_P(Surfaces, IsosurfaceIsSeenFromInside) {
    View view = isosurfaceView(1);
    view.camera.position = kCentre + glm::dvec3(0, 0, 1);
    EXPECT_NEAR(pick(renderer(), resolved(view, {solidBall()}), 0, 0).value().z, kCentre.z - kRadius, 0.05);
}

TEST_P(Surfaces, IsosurfaceFollowsTheTransferOffset) {
    View view = isosurfaceView(1);
    view.layers->front().look.window = {0, 40};
    view.settings.transferOffset = 0.1;
    EXPECT_NEAR(pick(renderer(), resolved(view, {distanceField()}), 0, 0).value().z, kCentre.z + 24, 0.05);
}

TEST_P(Surfaces, CutsLeaveTheirLengthOfABlock) {
    const VolumePtr slab = uniformBlock();
    const auto expectLength = [&](const Cuts& cuts, int x, double length) {
        View view = blockView(kWhite, 0.1);
        view.cuts = cuts;
        expectColor(draw(view, slab), x, 8, kWhite * absorbed(0.1, length));
    };
    const CropBox box{{1.5, -1e30, 2.25}, {5.5, 1e30, 9}};
    expectLength({.crop = box}, 8, 6.75);
    expectLength({.crop = box}, 10, 0);
    expectLength({.crop = box, .clip = {{{0, 0, 4}, {0, 0, 3}}}}, 8, 5);
    // Pixel 8 lies at x = 4, and pixel 10 at x = 6.
    expectLength({.clip = {{{4, 0, 10}, {-2, 0, -1}}}}, 10, 6.5);
    expectLength({.clip = {{{5, 0, 0}, {1, 0, 0}}}}, 8, 0);
    expectLength({.clip = {{{5, 0, 0}, {1, 0, 0}}}}, 10, 20);
    // The crop is a square of side 4, rotated by 45 degrees about the middle of pixel 8.
    const glm::dmat4 turned =
        glm::rotate(glm::translate(glm::dmat4(1), {4, 0, 10}), glm::radians(45.0), {0, 1, 0});
    expectLength({.crop = CropBox{{-2, -9, -2}, {2, 9, 2}, turned}}, 9, 4 * std::sqrt(2) - 2);
    expectLength({.slab = 1}, 8, 20);
}

TEST_P(Surfaces, CutFaceIsLitByItsPlaneAndNotByTheNoiseInside) {
    const VolumePtr noisy = makeVolume({32, 32, 32}, ScalarType::UInt8, [](glm::dvec3 at) {
        return 100 + std::fmod(at.x * 73 + at.y * at.y * 31 + at.z * at.x * 17, 101);
    });
    const glm::dvec3 normal = glm::normalize(glm::dvec3(0.5, 0.2, 1));
    for (const Mode mode : {Mode::Composite, Mode::Isosurface}) {
        View view = viewAlongZ(glm::dvec3(15.5), 12, 12);
        view.settings.mode = mode;
        view.settings.lighting = Lighting::Phong;
        view.layers = {{layerOf(kClay, {{0, 0}, {90, 0.7}})}};
        view.layers->front().look.isovalue = 50;
        view.cuts.clip = {{glm::dvec3(15.5), -normal}};
        const Image image = draw(view, noisy);
        for (int i = 0; i < 144; ++i) expectColor(image, i % 12, i / 12, phong(kClay, normal));
    }

    // A face of the volume is lit by its plane too, with one layer and with several.
    View view = viewAlongZ(glm::dvec3(15.5), 12, 12);
    view.settings.lighting = Lighting::Phong;
    view.layers = {{layerOf(kClay, {{0, 0}, {90, 0.7}})}};
    view.layers->front().matrix =
        glm::translate(glm::dmat4(1), {-5, 0, 0}) * glm::rotate(glm::dmat4(1), 0.3, {0, 1, 0});
    for (int layers = 1; layers <= 2; ++layers) {
        const Image image = draw(view, noisy);
        for (int i = 0; i < 144; ++i)
            expectColor(image, i % 12, i / 12, phong(kClay, {std::sin(0.3), 0, std::cos(0.3)}));
        view.layers->push_back(view.layers->front());
    }
}

TEST_P(Surfaces, PickFindsWhatEachModeShows) {
    const VolumePtr sheets = makeVolume({8, 8, 40}, ScalarType::UInt8, [](glm::dvec3 at) {
        return at.z == 10 ? 200 : (at.z == 25 ? 0 : 100);
    });
    View view = blockView(kWhite, 0.1);
    view.step = 0.25;
    view.layers->front().look = {.window = Interval{0, 255}, .opacity = OpacityCurve{{{0, 0.1}}}};
    const std::map<Mode, double> depths{{Mode::Composite, 39.5 - std::log(0.5) / std::log(0.9)},
                                        {Mode::Mip, 10},
                                        {Mode::MinIp, 25},
                                        {Mode::Average, 19.5},
                                        {Mode::Slice, 9.5}};
    for (const auto& [mode, z] : depths) {
        view.settings.mode = mode;
        EXPECT_LT(glm::distance(pick(renderer(), resolved(view, {sheets}), 9, 6).value(), {5, 5, z}), 0.15)
            << z;
        EXPECT_FALSE(pick(renderer(), resolved(view, {sheets}), 1, 6));
    }
}

/// Makes a rectangle in the plane z = `z` + `slope` * x, with x from -50 to `right` and y from -50 to 50.
MeshFilePtr plane(double z, double slope = 0, double right = 50) {
    Mesh mesh{.indices = {0, 1, 2, 2, 1, 3}};
    for (const double y : {-50, 50}) {
        for (const double x : {-50.0, right}) mesh.positions.emplace_back(x, y, z + slope * x);
    }
    mesh.normals.assign(4, glm::normalize(glm::vec3(-slope, 0, 1)));
    mesh.low = glm::min(mesh.positions[0], mesh.positions[3]);
    mesh.high = glm::max(mesh.positions[0], mesh.positions[3]);
    for (glm::vec3& position : mesh.positions) position -= glm::vec3(mesh.low);
    return std::make_shared<const MeshFile>(MeshFile{fmt::format("{} {} {}", z, slope, right), mesh.low,
                                                     mesh.high, 2, mesh.bytes(), [mesh] { return mesh; }});
}

TEST_P(Surfaces, MeshEndsEachRayWhereItCrossesTheVolume) {
    const VolumePtr slab = uniformBlock();
    const MeshesById meshes{{"ramp", plane(1, 3.3)}};
    View view = blockView({1, 0, 0}, 0.1);
    view.step = 0.7;
    view.meshes = {{"ramp", {0, 1, 0}, 1, glm::translate(glm::dmat4(1), {0, 0, -3})}};
    const Image image = testing::draw(renderer(), view, {slab}, meshes);
    for (int x = 0; x < 16; ++x) {
        const double along = pointOf(view, x, 8).x;
        const double length = along < 0 || along > 7 ? 0 : std::clamp(19.5 - (3.3 * along - 2), 0.0, 20.0);
        expectColor(image, x, 8, {absorbed(0.1, length), 1 - absorbed(0.1, length), 0});
    }
    EXPECT_NEAR(pick(renderer(), resolved(view, {slab}, meshes), 1, 8).value().z, 3.3 * -3 - 2, 0.01);

    view.settings.lighting = Lighting::Phong;
    view.meshes.front().color = kClay;
    expectColor(testing::draw(renderer(), view, {slab}, meshes), 1, 8,
                phong(kClay, glm::normalize(glm::dvec3(-3.3, 0, 1))), 1.5);
}

TEST_P(Surfaces, TranslucentMeshesLieWithinTheVolumeInOrder) {
    const MeshesById meshes{{"near", plane(14.5)}, {"far", plane(4.5)}};
    View view = blockView({1, 0, 0}, 0.05);
    view.meshes = {{"far", {0, 0, 1}, 1}, {"near", {0, 1, 0}, 0.4}};
    const double toNear = std::pow(0.95, 5);
    const double toFar = toNear * 0.6 * std::pow(0.95, 10);
    const glm::dvec3 expected(1 - toNear + toNear * 0.6 - toFar, toNear * 0.4, toFar);
    expectColor(testing::draw(renderer(), view, {uniformBlock()}, meshes), 8, 8, expected);
}

TEST_P(Surfaces, FinishedPictureSmoothsTheEdgesOfMeshesInEveryTile) {
    // The edge covers a quarter of the pixels of column 1000.
    View view = viewAlongZ({0, 0, 0}, 20, 2000);
    view.settings.samples = 4;
    view.layers = {std::vector<LayerRequest>()};
    view.meshes = {{"sheet", kWhite}};
    const Image image = testing::draw(renderer(), view, {uniformBlock()}, {{"sheet", plane(0, 0, 0.0025)}});
    for (int y = 0; y < 2000; y += 37) {
        expectColor(image, 999, y, kWhite);
        expectColor(image, 1000, y, kWhite / 4.0);
        expectColor(image, 1001, y, glm::dvec3(0));
    }
}

TEST_P(Surfaces, MeshIsAnOutlineOnASlice) {
    View view = blockView({1, 0, 0}, 1);
    view.settings.mode = Mode::Slice;
    view.meshes = {{"ramp", {0, 1, 0}}};
    // The mesh meets the slice at x = 3.5, between pixels 7 and 8.
    const Image image = testing::draw(renderer(), view, {uniformBlock()}, {{"ramp", plane(6, 1)}});
    for (int x = 4; x < 12; ++x)
        expectColor(image, x, 8, x == 7 || x == 8 ? glm::dvec3(0, 1, 0) : glm::dvec3(1, 0, 0));
}

TEST_P(Surfaces, FinishedPictureHasNoRings) {
    // An opaque ball shows the colour of its first sample, which depends on where the steps fall.
    View view = viewAlongZ(kCentre, 24, 96);
    view.layers = {{layerOf(kWhite, {{kRadius, 0}, {kRadius, 1}})}};
    view.layers->front().look.color = ColorCurve{{{kRadius, kWhite * 0.2}, {kRadius + 2, kWhite * 0.8}}};
    const VolumePtr ball = solidBall();
    // The expected colour is the mean over all depths within one step.
    const auto unevenness = [&](int samples) {
        view.settings.samples = samples;
        const Image image = draw(view, ball);
        // Rings are errors that neighbours share, so they remain in the mean of a block.
        std::vector<double> blocks(32 * 32);
        for (int y = 0; y < 96; ++y) {
            for (int x = 0; x < 96; ++x) {
                const double across = glm::distance(pointOf(view, x, y), kCentre) / kRadius;
                blocks[y / 3 * 32 + x / 3] +=
                    (image.pixel(x, y)[0] - 255 * (0.2 + 0.15 * std::sqrt(1 - across * across))) / 9;
            }
        }
        return std::sqrt(std::inner_product(blocks.begin(), blocks.end(), blocks.begin(), 0.0)) / 32;
    };
    EXPECT_GT(unevenness(1), 10);
    EXPECT_LT(unevenness(0), 2);
}

}  // namespace
}  // namespace voxcast::testing
