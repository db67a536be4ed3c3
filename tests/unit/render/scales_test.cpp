// These tests compare a layer's scale, gamma and threshold, and a camera's fit, with their formulas.

#include <cmath>
#include <future>

#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Scales);

constexpr int kColumns = 57;
constexpr std::array kImageModes{Mode::Slice, Mode::Mip, Mode::MinIp, Mode::Average};

/// A volume whose value depends on x alone, and a view with one pixel for each of its columns.
struct Columns {
    VolumePtr volume;
    View view = viewAlongZ({(kColumns - 1) / 2.0, 1, 4}, kColumns, kColumns);

    Columns(ScalarType type, const std::function<double(double x)>& valueAt, LookRequest look)
        : volume(makeVolume({kColumns, 3, 8}, type, [valueAt](glm::dvec3 at) { return valueAt(at.x); })) {
        view.layers = {{{.look = std::move(look)}}};
    }

    /// Compares the red of each column with `expected(x)`, from 0 to 1.
    void expect(const Image& image, const std::function<double(double x)>& expected) const {
        constexpr int kRow = kColumns / 2;
        for (int pixel = 0; pixel < kColumns; ++pixel) {
            const double x = std::round(pointOf(view, pixel, kRow).x);
            ASSERT_NEAR(image.pixel(pixel, kRow)[0], 255 * expected(x), 1.01) << "column " << x;
        }
    }
};

const ColorCurve kGrey{{{0, glm::dvec3(0)}, {1, glm::dvec3(1)}}, /*relative=*/true};

TEST_P(Scales, LogSpreadsDecadesEvenlyOverThePositiveValues) {
    for (const double least : {1e-30, 1e-7, 1e10}) {
        // The first two columns are negative and zero, and the others span 14 decades.
        const auto valueAt = [=](double x) {
            return x < 2 ? (x - 1) * least : least * std::pow(10, (x - 2) * 14 / 54);
        };
        Columns columns(ScalarType::Float32, valueAt, {.scale = Scale::Log, .color = kGrey});
        // The GPU's filter would let a 512th of a far greater neighbour in.
        columns.view.layers->front().interpolation = Interpolation::Nearest;
        for (const Mode mode : kImageModes) {
            SCOPED_TRACE(static_cast<int>(mode));
            columns.view.settings.mode = mode;
            columns.expect(draw(columns.view, columns.volume),
                           [](double x) { return std::max(0.0, x - 2) / 54; });
        }
    }
}

TEST_P(Scales, LogAppliesToIntegersAndFollowsTheOffsetAndTheScale) {
    const auto valueAt = [](double x) { return std::round(std::pow(2, x / 4)); };
    Columns columns(ScalarType::UInt16, valueAt, {.window = Interval{2, 8192}, .scale = Scale::Log});
    columns.view.settings.mode = Mode::Slice;
    columns.view.settings.transferOffset = 0.25;
    columns.view.settings.transferScale = 2;
    columns.expect(draw(columns.view, columns.volume), [&](double x) {
        return std::clamp((std::log2(valueAt(x) / 2) / 12 - 0.25) * 2, 0.0, 1.0);
    });
}

TEST_P(Scales, LogOpacityAbsorbsByItsFormulaWithAndWithoutSkipping) {
    const OpacityCurve opacity{{{0.25, 0}, {1, 0.3}}, /*relative=*/true};
    Columns columns(ScalarType::Float32, [](double x) { return std::pow(10, x / 4 - 20); },
                    {.scale = Scale::Log, .opacity = opacity, .color = ColorCurve{{{0, glm::dvec3(1)}}}});
    columns.view.layers->front().interpolation = Interpolation::Nearest;
    columns.view.opacityDistance = 2;
    for (const bool skips : {true, false}) {
        columns.view.settings.skipEmptySpace = skips;
        columns.expect(draw(columns.view, columns.volume), [](double x) {
            return 1 - std::pow(1 - 0.4 * std::max(0.0, x / 56 - 0.25), 8.0 / 2);
        });
    }
}

TEST_P(Scales, GammaRaisesTheFractionOfTheWindowForTheColourAlone) {
    for (const double gamma : {0.4, 2.2}) {
        for (const ScalarType type : {ScalarType::UInt8, ScalarType::Float32}) {
            Columns columns(type, [](double x) { return 4 * x; },
                            {.window = Interval{20, 220}, .gamma = gamma});
            const auto grey = [=](double x) {
                return std::pow(std::clamp((4 * x - 20) / 200, 0.0, 1.0), gamma);
            };
            for (const Mode mode : kImageModes) {
                columns.view.settings.mode = mode;
                columns.expect(draw(columns.view, columns.volume), grey);
            }
            LookRequest& look = columns.view.layers->front().look;
            look.color = kGrey;
            look.opacity = OpacityCurve{{{0, 0}, {1, 0.8}}, /*relative=*/true};
            columns.view.settings.mode = Mode::Composite;
            columns.view.opacityDistance = 8;
            columns.expect(draw(columns.view, columns.volume), [&](double x) {
                return grey(x) * 0.8 * std::clamp((4 * x - 20) / 200, 0.0, 1.0);
            });
        }
    }
}

TEST_P(Scales, ThresholdClearsSmallMagnitudesInEveryMode) {
    for (const ScalarType type : {ScalarType::Int16, ScalarType::Float32}) {
        Columns columns(
            type, [](double x) { return x - 28; },
            {.threshold = 9.5, .opacity = OpacityCurve{{{0, 1}}}, .color = ColorCurve{{{0, glm::dvec3(1)}}}});
        columns.view.settings.background = {0.4, 0, 0, 1};
        for (const Mode mode : {Mode::Composite, Mode::Slice, Mode::Mip, Mode::MinIp, Mode::Average}) {
            SCOPED_TRACE(static_cast<int>(mode));
            columns.view.settings.mode = mode;
            columns.expect(draw(columns.view, columns.volume),
                           [](double x) { return std::abs(x - 28) < 9.5 ? 0.4 : 1; });
        }
    }
}

TEST_P(Scales, ThresholdMovesAnIsosurfaceOutToItself) {
    const VolumePtr ramp =
        makeVolume({8, 8, 32}, ScalarType::Float32, [](glm::dvec3 at) { return 31 - at.z; });
    View view = viewAlongZ({3.5, 3.5, 16}, 4, 4);
    view.settings.mode = Mode::Isosurface;
    for (const auto& [threshold, surface] : {std::pair(3.0, 5.0), std::pair(12.5, 12.5)}) {
        view.layers = {{{.look = {.threshold = threshold, .isovalue = 5}}}};
        EXPECT_NEAR(pick(renderer(), resolved(view, {ramp}), 2, 2).value().z, 31 - surface, 0.02);
    }
}

/// Returns the first and the last of the columns, and then of the rows, that are not black.
std::array<int, 4> litBounds(const Image& image) {
    std::array bounds{image.width(), -1, image.height(), -1};
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            if (image.pixel(x, y)[0] > 10)
                bounds = {std::min(bounds[0], x), std::max(bounds[1], x), std::min(bounds[2], y),
                          std::max(bounds[3], y)};
        }
    }
    return bounds;
}

TEST_P(Scales, ContentFitFramesWhatTheLookAndTheCutsLeave) {
    const VolumePtr balls = makeVolume({96, 80, 64}, ScalarType::UInt8, [](glm::dvec3 at) {
        if (glm::distance(at, {22, 24, 40}) < 14) return 200;
        return glm::distance(at, {74, 58, 20}) < 14 ? 100 : 0;
    });
    View bright{.settings = {.size = {100, 100}, .lighting = Lighting::None},
                .camera = {.fit = Fit::Content}};
    View cropped = bright;
    bright.layers = {{layerOf(glm::dvec3(1), {{110, 0}, {120, 1}})}};
    cropped.cuts.clip = {{{48, 0, 0}, {1, 0, 0}}};
    for (View view : {bright, cropped}) {
        for (const Mode mode : {Mode::Composite, Mode::Isosurface, Mode::Mip, Mode::Slice}) {
            if (view.layers && mode != Mode::Composite) continue;
            SCOPED_TRACE(static_cast<int>(mode));
            view.settings.mode = mode;
            const auto [left, right, top, bottom] = litBounds(draw(view, balls));
            EXPECT_GT(right - left, 75);
            EXPECT_GT(std::min({left, top, 99 - right, 99 - bottom}), 0);
            EXPECT_NEAR(left + right, 99, 6);
            EXPECT_NEAR(top + bottom, 99, 6);
        }
    }
}

TEST_P(Scales, ContentFitFramesTheBoxWhereNothingShows) {
    const VolumePtr volume = makeVolume({16, 16, 16}, ScalarType::UInt8, [](glm::dvec3 at) { return at.x; });
    View view{.camera = {.fit = Fit::Content}, .layers = {{layerOf(glm::dvec3(1), {{100, 0}, {120, 1}})}}};
    const auto unsettled = resolved(view, {volume});
    std::promise<glm::dvec3> position;
    const auto account = std::make_shared<Account>();
    renderer().describeScene(unsettled, account, [&](Result<Scene> scene) {
        position.set_value(scene.ok() ? scene.value().view->camera.position : glm::dvec3(0));
    });
    EXPECT_EQ(position.get_future().get(), unsettled->camera.position);
}

}  // namespace
}  // namespace voxcast::testing
