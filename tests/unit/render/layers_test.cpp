// Label maps, masks, mixtures of colour and time series.
#include <future>

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Layers);

/// Makes a volume of four bars with the given ids, each two voxels wide.
VolumePtr bars(ScalarType type, std::array<double, 4> ids) {
    return makeVolume({8, 8, 20}, type, [ids](glm::dvec3 at) { return ids[static_cast<int>(at.x) / 2]; });
}

TEST_P(Layers, LabelsNeitherMergeNorShowFringes) {
    for (const ScalarType type :
         {ScalarType::UInt16, ScalarType::UInt32, ScalarType::Int64, ScalarType::Float64}) {
        const std::int64_t large = type == ScalarType::UInt16 ? 65535 : 16'777'217;
        const VolumePtr volume =
            bars(type, {3, static_cast<double>(large), static_cast<double>(large - 1), 0});
        for (const Mode mode : {Mode::Composite, Mode::Isosurface, Mode::Mip, Mode::Slice}) {
            View view = viewAlongZ({3.5, 3.5, 9.5}, 8, 40);
            view.settings.mode = mode;
            // An id made by blending these would be unlisted, and would show as white.
            view.layers = {
                {{.look = {.labels = LabelsRequest{{{3, {kRed}}, {large, {kGreen}}, {large - 1, {kBlue}}},
                                                   {kWhite}}}}}};
            const Image image = draw(view, volume);
            const std::array<glm::dvec3, 4> colors{kRed, kGreen, kBlue, glm::dvec3(0)};
            for (int x = 0; x < 40; ++x) expectColor(image, x, 17, colors[x / 10]);
        }
    }
}

TEST_P(Layers, LabelsHaveTheirOwnOpacityAndTheFilesColours) {
    VolumeHeader header = makeHeader({8, 8, 20}, ScalarType::UInt8);
    header.labelMap = true;
    header.segments = {{0, 1, "liver", kRed}, {0, 2, "spleen", kBlue}, {1, 1, "of another channel", kGreen}};
    const VolumePtr volume = makeVolume(header, [](glm::dvec3 at) { return std::floor(at.x / 2) + 1; });
    View view = viewAlongZ({3.5, 3.5, 9.5}, 8, 8);
    Image image = draw(view, volume);
    expectColor(image, 0, 4, kRed);
    expectColor(image, 2, 4, kBlue);
    EXPECT_GT(std::abs(image.pixel(4, 4)[0] - image.pixel(6, 4)[0]) +
                  std::abs(image.pixel(4, 4)[1] - image.pixel(6, 4)[1]),
              50);

    view.opacityDistance = 2;
    view.layers = {{{.look = {.labels = LabelsRequest{{{2, {.opacity = 0.1}}}, {.opacity = 0}}}}}};
    image = draw(view, volume);
    expectColor(image, 0, 4, glm::dvec3(0));
    expectColor(image, 2, 4, kBlue * 0.1);

    const VolumePtr scan = uniformBlock();
    view.settings.mode = Mode::Slice;
    view.layers = {{{.look = {.window = Interval{0, 250}}}, {.volume = volume->id}}};
    expectColor(testing::draw(renderer(), view, {scan, volume}), 0, 4, {0.7, 0.2, 0.2});
}

TEST_P(Layers, MaskKeepsOrTakesAwayItsLabelsOnItsOwnGrid) {
    // Along z the mask holds the labels 0, 16,777,216, 16,777,217 and 0. The last three cover 4, 4 and 2 of
    // the volume's 20 planes.
    VolumeHeader header = makeHeader({1, 1, 4}, ScalarType::Int32, {50, 50, 4});
    header.levels[0].indexToWorld[3].z = 7.5;
    const VolumePtr mask =
        makeVolume(header, [](glm::dvec3 at) { return at.z == 1 || at.z == 2 ? 16'777'215 + at.z : 0; });
    const VolumePtr slab = uniformBlock();
    const auto expectLength = [&](MaskRequest request, double length) {
        View view = blockView(kWhite, 0.05);
        request.volume = mask->id;
        view.layers->front().mask = std::move(request);
        expectColor(testing::draw(renderer(), view, {slab, mask}), 8, 8, kWhite * absorbed(0.05, length));
    };
    expectLength({}, 8);
    expectLength({.invert = true}, 12);
    expectLength({.labels = std::vector<std::int64_t>{16'777'217}}, 4);
    expectLength({.labels = std::vector<std::int64_t>{16'777'216}, .invert = true}, 16);
    expectLength({.labels = std::vector<std::int64_t>{0, 16'777'216}}, 16);
}

TEST_P(Layers, MaskAppliesToProjectionsSlicesAndIsosurfaces) {
    const VolumePtr slab = uniformBlock();
    const VolumePtr mask = bars(ScalarType::UInt8, {0, 1, 2, 0});
    for (const Mode mode : {Mode::Mip, Mode::Average, Mode::Slice, Mode::Isosurface}) {
        View view = blockView(kGreen, 1);
        view.settings.mode = mode;
        view.cuts.clip = {{{0, 0, 15}, {0, 0, -1}}};
        view.layers->front().look.isovalue = 50;
        view.layers->front().mask = {.volume = mask->id, .labels = std::vector<std::int64_t>{2}};
        const Image image = testing::draw(renderer(), view, {slab, mask});
        for (int x = 4; x < 12; ++x) expectColor(image, x, 8, x == 8 || x == 9 ? kGreen : glm::dvec3(0));
    }
}

TEST_P(Layers, FourInterleavedLayersKeepTheirOrderInDepth) {
    const VolumePtr steps =
        makeVolume({8, 8, 20}, ScalarType::UInt8, [](glm::dvec3 at) { return std::fmod(at.z, 4); });
    const std::array<glm::dvec3, 4> colors{kRed, kGreen, kBlue, kWhite};
    View view = blockView(kWhite, 0);
    view.layers->clear();
    for (int i = 0; i < 4; ++i)
        view.layers->push_back(
            layerOf(colors[i], {{i - 0.5, 0}, {i - 0.5, 0.2}, {i + 0.5, 0.2}, {i + 0.5, 0}}));
    glm::dvec3 expected(0);
    for (int z = 0; z < 20; ++z) expected = expected * 0.8 + colors[z % 4] * 0.2;
    expectColor(draw(view, steps), 8, 8, expected);
}

TEST_P(Layers, AClearLayerChangesNothingAtAnyStep) {
    const VolumePtr slab = uniformBlock();
    const VolumePtr larger =
        makeVolume({8, 8, 20}, ScalarType::UInt8, [](glm::dvec3) { return 1; }, {1, 1, 1.37});
    for (const double step : {0.6, 1.0, 3.0, 7.0}) {
        View view = blockView(kWhite, 0.05);
        view.step = step;
        view.layers->push_back(layerOf(kRed, {{0, 0}}));
        view.layers->back().volume = larger->id;
        expectColor(testing::draw(renderer(), view, {slab, larger}), 8, 8, kWhite * absorbed(0.05, 20));
    }
}

TEST_P(Layers, SeriesPlaysOverAStillVolumeAndTakesItsMaskAlong) {
    VolumeHeader header = makeHeader({8, 8, 20}, ScalarType::UInt8);
    header.timepoints = 3;
    // The series holds 1, 2 and 3 at its three times.
    const VolumePtr series = makeVolume(header, [](glm::dvec3) { return 1; });
    const VolumePtr still = uniformBlock();
    View view = blockView(kWhite, 0);
    view.layers->push_back(layerOf(kRed, {{0, 1}}));
    view.layers->back().volume = series->id;
    view.layers->back().mask = {.volume = series->id, .labels = std::vector<std::int64_t>{3}};
    expectColor(testing::draw(renderer(), view, {still, series}), 8, 8, glm::dvec3(0));
    view.layers->back().time = 2;
    expectColor(testing::draw(renderer(), view, {still, series}), 8, 8, kRed);
    view.layers->back().time.reset();
    view.settings.time = 2;
    expectColor(testing::draw(renderer(), view, {still, series}), 8, 8, kRed);
}

TEST_P(Layers, PeakOneValueWideSurvivesAWideRangeOfAnyType) {
    for (const ScalarType type : {ScalarType::Int32, ScalarType::Float32}) {
        for (const double top : {2e4, 65535.0, 1e6}) {
            View view = blockView(kWhite, 0);
            view.layers = {
                {layerOf(kWhite, {{999.5, 0}, {1000, 0.05}, {1000.5, 0}, {top / 2, 0}, {top, 1}})}};
            const Image image = draw(view, bars(type, {0, 1000, 0, top}));
            expectColor(image, 6, 8, kWhite * absorbed(0.05, 20));
            expectColor(image, 4, 8, glm::dvec3(0));
        }
    }
}

TEST_P(Layers, NotANumberTakesAwayItsOwnVoxelsAndNoMore) {
    const VolumePtr sheet = makeVolume({8, 8, 20}, ScalarType::Float32, [](glm::dvec3 at) {
        return at.z == 9 && at.x < 4 ? 100 : std::nan("");
    });
    for (const Mode mode : {Mode::Composite, Mode::Mip, Mode::Average, Mode::Slice}) {
        View view = blockView(kWhite, 0.6);
        view.settings.mode = mode;
        view.camera.target = {3.7, 3.5, 9.2};
        view.camera.position = {3.7, 3.5, 99};
        view.step = 0.25;
        const Image image = draw(view, sheet);
        expectColor(image, 7, 8, kWhite * (mode == Mode::Composite ? 0.6 : 1));
        expectColor(image, 8, 8, glm::dvec3(0));
    }
}

TEST_P(Layers, PrimariesCanAddUpToOneColour) {
    View view = blockView(kRed * 0.9, 0.02);
    view.mix = Mix::Add;
    view.layers->push_back(layerOf(kGreen * 0.6, {{0, 0.05}}));
    view.layers->push_back(layerOf(kBlue, {{0, 0}}));
    expectColor(draw(view, uniformBlock()), 8, 8, glm::dvec3(0.9, 0.6, 0) * absorbed(1 - 0.98 * 0.95, 20));
}

TEST_P(Layers, GradientOpacityFollowsThePhysicalGradient) {
    // The physical value rises by 2 * 3 every 0.5 units, so the gradient is 12.
    VolumeHeader header = makeHeader({16, 8, 20}, ScalarType::UInt8, {0.5, 1, 1});
    header.slope = 2;
    const VolumePtr ramp = makeVolume(header, [](glm::dvec3 at) { return 3 * at.x; });
    for (const double step : {1.0, 3.7}) {
        View view = blockView(kWhite, 0.2);
        view.step = step;
        view.layers->front().look.gradientOpacity = OpacityCurve{{{0, 1}, {8, 0}, {24, 1}}};
        expectColor(draw(view, ramp), 8, 8, kWhite * absorbed(0.2 * 0.25, 20), 1.2);
    }
}

TEST_P(Layers, SeriesIsPreloadedWhileItFits) {
    for (const bool fits : {true, false}) {
        std::atomic<int> reads = 0;
        VolumeHeader header = makeHeader({64, 64, 64}, ScalarType::UInt8);
        header.timepoints = 12;
        const VolumePtr series = makeVolume(header, [&](glm::dvec3 at) {
            reads += at == glm::dvec3(0) ? 1 : 0;
            return at.x / 8;
        });
        Renderer renderer({.backend = GetParam(), .lanes = 1, .memory = fits ? 64 << 20 : 2 << 20});
        View view = viewAlongZ(kCentre, 64, 4);
        testing::draw(renderer, view, {series});
        renderer.preloadSeries(*resolved(view, {series}));
        // Preloads run one after another, so the start of a second preload marks the end of the first.
        std::promise<void> reached;
        header = makeHeader({1, 1, 1}, ScalarType::UInt8);
        header.timepoints = 2;
        renderer.preloadSeries(
            *resolved(view, {makeVolume(header, [&](glm::dvec3) { return reached.set_value(), 0; })}));
        reached.get_future().wait();

        const int preloaded = reads;
        EXPECT_EQ(preloaded, fits ? 12 : 5);
        for (view.settings.time = 0; view.settings.time < preloaded; ++view.settings.time)
            testing::draw(renderer, view, {series});
        EXPECT_EQ(reads, preloaded);
        renderer.stop();
    }
}

}  // namespace
}  // namespace voxcast::testing
