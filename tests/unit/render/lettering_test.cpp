#include <gmock/gmock.h>

#include "render/figure/font.h"
#include "render/figure/line_breaks.h"
#include "render/figure/ticks.h"
#include "render/figure/wording.h"

// What a figure writes, and how it breaks users' text into lines.
namespace voxcast::testing::lettering {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Lettering, LengthsComeInAUnitThatSuitsThem) {
    EXPECT_EQ(wording::roundDistance(50, {.unit = "um"}), "50 µm");
    EXPECT_EQ(wording::roundDistance(0.02, {.unit = "mm"}), "20 µm");
    EXPECT_EQ(wording::roundDistance(2e-9, {.unit = "m"}), "2 nm");
    EXPECT_EQ(wording::roundDistance(50000, {.unit = "m"}), "50 km");
    EXPECT_EQ(wording::roundDistance(20, {.unit = "angstrom"}), "20 Å");
    EXPECT_EQ(wording::roundDistance(20, {.lps = true}), "20 mm");
    EXPECT_EQ(wording::roundDistance(2e7, {.unit = "parsec"}), "2×10⁷ parsec");
    EXPECT_EQ(wording::distance(3, {}), "3.00 units");
    EXPECT_EQ(wording::distance(123.456, {.unit = "mm"}), "123.5 mm");
    EXPECT_EQ(wording::distance(0, {.unit = "mm"}), "0 mm");
}

TEST(Lettering, ASeriesKeepsOneUnitAndItsDecimals) {
    const auto all = [](const std::vector<double>& times) {
        std::vector<std::string> texts;
        texts.reserve(3);
        for (int i = 0; i < 3; ++i) texts.push_back(wording::time({.timepoints = 3, .times = times}, i));
        return texts;
    };
    EXPECT_THAT(all({0, 2.5, 5}), ElementsAre("0.0 s", "2.5 s", "5.0 s"));
    EXPECT_THAT(all({0, 0.72, 1.44}), ElementsAre("0.00 s", "0.72 s", "1.44 s"));
    EXPECT_THAT(all({-0.04, 0, 0.04}), ElementsAre("−40 ms", "0 ms", "40 ms"));
    EXPECT_THAT(all({0, 300, 7200}), ElementsAre("0 min", "5 min", "120 min"));
    EXPECT_THAT(all({}), ElementsAre("1 / 3", "2 / 3", "3 / 3"));
}

std::vector<std::string> labelsOf(const Window& range, double threshold = 0) {
    std::vector<std::string> labels;
    for (const Tick& tick : ticksFor(range, threshold, 14.6).ticks) {
        if (!tick.label.empty()) labels.push_back(tick.label);
    }
    return labels;
}

TEST(Lettering, TicksAreRoundNumbersOrDecadesOrTheLimitsOfAThreshold) {
    EXPECT_THAT(labelsOf({-160, 240}), ElementsAre("−100", "0", "100", "200"));
    EXPECT_THAT(labelsOf({0.1, 1000, Scale::Log}), ElementsAre("0.1", "1", "10", "100", "1000"));
    EXPECT_THAT(labelsOf({1e-9, 1e5, Scale::Log}), ElementsAre("10⁻⁹", "10⁻⁶", "10⁻³", "10⁰", "10³"));
    EXPECT_THAT(labelsOf({-8, 8}, 2.3), ElementsAre("−8", "−2.3", "2.3", "8"));
    EXPECT_THAT(labelsOf({1e-7, 5e-7}), ElementsAre("1", "2", "3", "4", "5"));
    EXPECT_EQ(ticksFor({1e-7, 5e-7}, 0, 14.6).exponent, -7);
}

TEST(Lettering, AnyWindowGetsAFewTicksWithinIt) {
    for (const Window& range : {Window{-1e60, 1e60}, Window{1e15, 1e15 + 0.125}, Window{0, 1e-60},
                                Window{1e-60, 1e60, Scale::Log}, Window{2, 3, Scale::Log}}) {
        const std::vector<Tick> ticks = ticksFor(range, 0, 14.6).ticks;
        EXPECT_GE(ticks.size(), 2) << range.high;
        EXPECT_LE(ticks.size(), 30) << range.high;
        for (const Tick& tick : ticks) EXPECT_NEAR(range.fractionOf(tick.value), 0.5, 0.5001) << range.high;
    }
}

TEST(Lettering, TextStaysText) {
    const TextRoom room{40, 6};
    EXPECT_THAT(breakIntoLines("<b>{0}</b> &amp; %s \\n", room), ElementsAre("<b>{0}</b> &amp; %s \\n"));
    EXPECT_THAT(breakIntoLines("\na\r\nb\u2028c\n\n", room), ElementsAre("a", "b", "c"));
    EXPECT_THAT(breakIntoLines(std::string_view("a\0b\tc\x1b", 6), room), ElementsAre("a b c"));
    EXPECT_THAT(breakIntoLines("a\xff", room), ElementsAre("a\ufffd"));
    EXPECT_THAT(breakIntoLines(" \n\t", room), IsEmpty());
}

TEST(Lettering, LongTextBreaksBetweenWordsAndEndsInAnEllipsis) {
    // Every digit is 0.636 wide, a space half of that, and the ellipsis 1.
    EXPECT_THAT(breakIntoLines("111 222 333 444", {5, 6}), ElementsAre("111 222", "333 444"));
    EXPECT_THAT(breakIntoLines("12345678901234567890", {5, 2}), ElementsAre("1234567", "890123…"));
    EXPECT_THAT(breakIntoLines("1\n2\n3", {5, 2}), ElementsAre("1", "2…"));
    EXPECT_THAT(breakIntoLines("123456", {40, 2, 4}), ElementsAre("1234…"));
    EXPECT_THAT(breakIntoLines("12", {-1, 6}), ElementsAre("1", "2"));
    // The second line goes on from right to left, though it starts with a Latin letter.
    EXPECT_THAT(breakIntoLines("שלום CT!", {3, 2}), ElementsAre("שלום", "\u200fCT!"));
}

TEST(Lettering, AnAccentIsTheSameWhetherItIsComposedOrNot) {
    const font::ShapedLine composed = font::shape("\u00e9");
    const font::ShapedLine combined = font::shape("e\u0301");
    ASSERT_EQ(combined.glyphs.size(), 1);
    EXPECT_EQ(combined.glyphs[0].id, composed.glyphs[0].id);
}

}  // namespace
}  // namespace voxcast::testing::lettering
