// These tests compare slices and projections with the formulas of their volumes.

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Flat);

/// Returns values from 0 to 250 that look random.
double noise(glm::dvec3 at) {
    return std::fmod(at.x * 73 + at.y * at.y * 31 + at.z * at.z * at.x * 17 + at.z * 101, 251);
}

View flatView(Mode mode, glm::dvec3 target, double height, int side, Interval window = {0, 255}) {
    View view = viewAlongZ(target, height, side);
    view.settings.mode = mode;
    view.layers = {{{.look = {.window = window}}}};
    return view;
}

/// Compares each pixel's red with `expected(point)`, from 0 to 255.
template <typename Expected>
void expectImage(const Image& image, const View& view, const Expected& expected, double tolerance = 0.8) {
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            ASSERT_NEAR(image.pixel(x, y)[0], expected(pointOf(view, x, y)), tolerance) << x << ", " << y;
        }
    }
}

double projected(Mode mode, glm::dvec3 at, int first, int last) {
    double result = mode == Mode::MinIp ? 255 : 0;
    for (at.z = first; at.z <= last; ++at.z) {
        if (mode == Mode::Mip) result = std::max(result, noise(at));
        if (mode == Mode::MinIp) result = std::min(result, noise(at));
        if (mode == Mode::Average) result += noise(at) / (last - first + 1);
    }
    return result;
}

TEST_P(Flat, ProjectionsAreTheExtremeOrMeanOfEachColumnAndOfASlab) {
    VolumeHeader reversed = makeHeader({12, 12, 9}, ScalarType::Int16);
    reversed.slope = -0.5;
    for (const VolumePtr& volume : {makeVolume({12, 12, 9}, ScalarType::UInt8, noise),
                                    makeVolume(reversed, [](glm::dvec3 at) { return -2 * noise(at); })}) {
        for (const Mode mode : {Mode::Mip, Mode::MinIp, Mode::Average}) {
            SCOPED_TRACE(static_cast<int>(mode));
            View view = flatView(mode, {5.5, 5.5, 5}, 12, 12);
            expectImage(draw(view, volume), view, [&](glm::dvec3 at) { return projected(mode, at, 0, 8); });
            view.cuts.slab = 2.999;
            view.layers->front().interpolation = Interpolation::Nearest;
            expectImage(draw(view, volume), view, [&](glm::dvec3 at) { return projected(mode, at, 4, 6); });
            // The picture is the same with the camera inside the slab.
            view.camera.position->z = 5.1;
            expectImage(draw(view, volume), view, [&](glm::dvec3 at) { return projected(mode, at, 4, 6); });
        }
    }
}

TEST_P(Flat, MipFindsAPeakThatLiesBetweenSamples) {
    const VolumePtr sheet =
        makeVolume({4, 4, 21}, ScalarType::UInt8, [](glm::dvec3 at) { return at.z == 10 ? 240 : 0; });
    for (const double step : {0.83, 1.0, 1.1, 1.31}) {
        View view = flatView(Mode::Mip, {1.5, 1.5, 10}, 2, 2);
        view.step = step;
        // The search ends within a sixteenth of a step.
        EXPECT_NEAR(draw(view, sheet).pixel(0, 0)[0], 240, 240 * step / 16 + 1) << step;
    }
}

TEST_P(Flat, ProjectionsPassOverWhatIsNotFiniteAndLeaveTheBackground) {
    const VolumePtr volume = makeVolume({8, 8, 12}, ScalarType::Float32, [](glm::dvec3 at) {
        return at.x < 4 || at.z < 6 ? std::nan("") : 51;
    });
    for (const Mode mode : {Mode::Mip, Mode::MinIp, Mode::Average}) {
        View view = flatView(mode, {3.5, 3.5, 5}, 16, 16);
        view.settings.background = {0, 0, 1, 1};
        const Image image = draw(view, volume);
        expectColor(image, 10, 8, glm::dvec3(0.2));
        expectColor(image, 5, 8, {0, 0, 1});
        expectColor(image, 14, 8, {0, 0, 1});
    }
}

TEST_P(Flat, SliceAtAnyAngleShowsALinearField) {
    const auto field = [](glm::dvec3 world) { return 20 + world.x + 2 * world.y + 1.5 * world.z; };
    const glm::dvec3 spacing(1, 0.5, 2);
    const VolumePtr volume = makeVolume(
        {40, 80, 20}, ScalarType::Float32, [&](glm::dvec3 at) { return field(at * spacing); }, spacing);
    const glm::dvec3 target(19, 21, 18);
    const glm::dvec3 forward = glm::normalize(glm::dvec3(1, -2, 0.7));
    const glm::dvec3 right = glm::normalize(glm::cross(forward, glm::dvec3(0.6, 0.3, 1)));
    const glm::dvec3 up = glm::cross(right, forward);
    for (const bool perspective : {false, true}) {
        View view = flatView(Mode::Slice, target, 20, 20);
        View drawn = view;
        drawn.camera = {target - forward * 10.0, target, glm::dvec3(0.6, 0.3, 1)};
        (perspective ? drawn.camera.fov : drawn.camera.height) = perspective ? 90 : 20;
        expectImage(draw(drawn, volume), view, [&](glm::dvec3 at) {
            return field(target + right * (at.x - target.x) + up * (at.y - target.y));
        });
    }
}

TEST_P(Flat, SliceClampsRepeatsOrMirrorsPastTheVolume) {
    constexpr std::array<double, 4> kRow{40, 200, 80, 120};
    const VolumePtr volume =
        makeVolume({4, 1, 1}, ScalarType::UInt8, [&](glm::dvec3 at) { return kRow[static_cast<int>(at.x)]; });
    const std::map<Outside, std::string> voxelsFromMinusEight{{Outside::Clamp, "000000000123333333333"},
                                                              {Outside::Repeat, "012301230123012301230"},
                                                              {Outside::Mirror, "012332100123321001233"}};
    for (const auto& [outside, pattern] : voxelsFromMinusEight) {
        View view = flatView(Mode::Slice, {2, 0, 7}, 20, 80);
        view.settings.outside = outside;
        expectImage(draw(view, volume), view, [&, &voxels = pattern](glm::dvec3 at) {
            const auto below = static_cast<std::size_t>(at.x + 8);
            return std::lerp(kRow[voxels[below] - '0'], kRow[voxels[below + 1] - '0'],
                             at.x - std::floor(at.x));
        });
    }
    const Image empty = draw(flatView(Mode::Slice, {2, 0, 0}, 21, 21), volume);
    EXPECT_EQ(coverage(empty), 4.0 / (21 * 21));
}

TEST_P(Flat, CubicInterpolationFollowsAParabolaAndDoesNotRing) {
    const auto parabola = [](glm::dvec3 at) { return at.x * at.x * 16 + at.y * at.y * 6; };
    View view = flatView(Mode::Slice, {2, 2, 1.3}, 2, 16);
    view.layers->front().interpolation = Interpolation::Cubic;
    const VolumePtr volume = makeVolume({6, 6, 4}, ScalarType::Float32, parabola);
    expectImage(draw(view, volume), view, parabola);
    view.settings.mode = Mode::Mip;
    expectImage(draw(view, volume), view, parabola);

    const Image edge = draw(
        view, makeVolume({6, 6, 4}, ScalarType::UInt8, [](glm::dvec3 at) { return at.x > 2 ? 200 : 50; }));
    for (int x = 0; x < 8; ++x) EXPECT_EQ(edge.pixel(x, 4)[0], 50) << x;
}

TEST_P(Flat, ChannelsAddAndAnotherVolumeCoversOnItsOwnGrid) {
    const VolumePtr fine = makeVolume({8, 8, 1}, ScalarType::UInt8, [](glm::dvec3) { return 102; });
    const VolumePtr coarse =
        makeVolume({1, 2, 1}, ScalarType::Float32, [](glm::dvec3) { return 5; }, glm::dvec3(7));
    View view = flatView(Mode::Slice, {3.5, 3.5, 0}, 8, 8);
    view.layers->push_back(layerOf({0.5, 0, 0}, {{0, 0}}));
    view.layers->push_back(layerOf({0, 0, 1}, {{0, 0}, {10, 0.5}}));
    view.layers->back().volume = coarse->id;
    const Image image = testing::draw(renderer(), view, {fine, coarse});
    expectColor(image, 4, 4, {0.9, 0.4, 0.4});
    expectColor(image, 3, 4, {0.675, 0.3, 0.55});
}

TEST_P(Flat, Monochrome1IsInvertedOnce) {
    VolumeHeader header = makeHeader({8, 8, 8}, ScalarType::UInt8);
    header.inverted = true;
    const VolumePtr volume = makeVolume(header, noise);
    View view = flatView(Mode::Slice, {3.5, 3.5, 2}, 8, 8);
    expectImage(draw(view, volume), view, [](glm::dvec3 at) { return 255 - noise(at); });
    view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(0)}, {255, kWhite}}};
    expectImage(draw(view, volume), view, noise);

    // In 3D, the low values are the matter.
    const VolumePtr ball =
        makeVolume(header, [](glm::dvec3 at) { return glm::distance(at, glm::dvec3(3.5)) < 2 ? 0 : 200; });
    view = viewAlongZ(glm::dvec3(3.5), 8, 8);
    const Image solid = draw(view, ball);
    EXPECT_GT(solid.pixel(4, 4)[0], 150);
    EXPECT_EQ(solid.pixel(0, 0)[0], 0);
}

TEST_P(Flat, AxisTooLongForATextureIsReducedInPlaceUntilASliceZoomsIn) {
    for (int axis = 0; axis < 3; ++axis) {
        Index3 size{2, 2, 2};
        size[axis] = 40000;
        // Blocks of four average the ripple away.
        const VolumePtr volume = makeVolume(size, ScalarType::Float32, [=](glm::dvec3 at) {
            return at[axis] + 50 * (std::fmod(at[axis], 4) - 1.5);
        });
        glm::dvec3 target(0.5);
        target[axis] = 30000.25;
        expectColor(draw(flatView(Mode::Slice, target, 1, 1, {29930, 29950}), volume), 0, 0,
                    glm::dvec3(7.75 / 20));
        View reduced = flatView(Mode::Slice, target, 1, 1, {29990, 30010});
        reduced.level = 2;
        expectColor(draw(reduced, volume), 0, 0, glm::dvec3(10.25 / 20));
    }
}

}  // namespace
}  // namespace voxcast::testing
