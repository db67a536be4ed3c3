// Surveys of values, and how loads share them with the statistics.
#include <numeric>

#include "render/cache/survey_results.h"
#include "watched_volume.h"

namespace voxcast::testing {
namespace {

template <typename Value>
void addAll(Survey& survey, const std::vector<Value>& values) {
    survey.add(std::as_bytes(std::span(values)), 0);
}

TEST(Surveys, CountEveryIntegerOnAllCoresAndApplyANegativeSlope) {
    const Index3 size{1024, 1024, 1};
    VolumeHeader header = makeHeader(size, ScalarType::Int16);
    header.slope = -2;
    header.intercept = 10;
    std::vector<std::int16_t> values(voxelCount(size));
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<std::int16_t>(i % 256 - 100);
    Survey survey(header, size);
    addAll(survey, values);

    const ChannelStatistics statistics = survey.statistics();
    EXPECT_EQ(statistics.totals.range(), (std::array{-300.0, 210.0}));
    EXPECT_EQ(statistics.totals.sum / statistics.totals.count, -45);
    EXPECT_EQ(statistics.histogram.value().counts(), std::vector<std::uint64_t>(kStatisticsBins, 4096));
}

TEST(Surveys, OfMoreFloatsThanFitHaveExactTotalsAndASampleThatIgnoresTheOrderOfPlanes) {
    const Index3 size{40, 50, 2};
    const VolumeHeader header = makeHeader(size, ScalarType::Float32);
    std::vector<float> values(voxelCount(size));
    std::iota(values.begin(), values.end(), 1.0F);
    Survey inOrder(header, size, 1024);
    addAll(inOrder, values);
    Survey backwards(header, size, 1024);
    backwards.add(std::as_bytes(std::span(values).last(2000)), 2000);
    backwards.add(std::as_bytes(std::span(values).first(2000)), 0);

    const ChannelStatistics statistics = backwards.statistics();
    EXPECT_EQ(statistics.totals.range(), (std::array{1.0, 4000.0}));
    EXPECT_EQ(statistics.totals.sum, 4000 * 4001 / 2);
    EXPECT_FALSE(statistics.histogram);
    const auto sampleOf = [](const Survey& survey) {
        Histogram histogram(0.5, 4000.5, 4000);
        survey.countInto(histogram, [](std::span<double> /*values*/) {});
        return histogram.counts();
    };
    const std::vector<std::uint64_t> sample = sampleOf(backwards);
    EXPECT_EQ(sample, sampleOf(inOrder));
    EXPECT_NEAR(std::ranges::count(sample, 1), 240, 16);
}

TEST(Surveys, OfALoadGiveTheStatisticsToWhoeverWaits) {
    Renderer renderer({.backend = BackendChoice::Cpu});
    SurveyResults& results = renderer.surveyResults();
    const WatchedVolume watched(16);
    EXPECT_TRUE(results.awaitStatistics(watched.volume, 0, {}).empty());

    watched.hold(true);
    const auto view = resolved({.settings = {.size = {8, 8}}}, {watched.volume});
    auto frame = startFrame(renderer, {view, FrameSpec::of(view->settings)});
    EXPECT_TRUE(comesTrue([&] { return results.covers(watched.volume, 0); }));
    auto waiting =
        std::async(std::launch::async, [&] { return results.awaitStatistics(watched.volume, 0, {}); });
    watched.hold(false);

    const std::vector<ChannelStatistics> channels = waiting.get();
    ASSERT_EQ(channels.size(), 1U);
    EXPECT_EQ(channels[0].totals.range(), (std::array{0.0, 100.0}));
    EXPECT_EQ(channels[0].histogram.value().counts().back(), 2048U);
    EXPECT_TRUE(frame.get().ok());
    EXPECT_EQ(watched.reads().size(), 1U);
}

TEST(Surveys, ThatFailLeaveNobodyWaiting) {
    SurveyResults results;
    const VolumePtr volume = WatchedVolume(4).volume;
    std::future<std::vector<ChannelStatistics>> waiting;
    const auto failMidway = [&](const RowSink& /*survey*/) {
        EXPECT_TRUE(results.covers(volume, 0));
        waiting = std::async(std::launch::async, [&] { return results.awaitStatistics(volume, 0, {}); });
        fail(ErrorKind::BadFile, "truncated");
    };
    EXPECT_THROW(results.conduct({volume}, failMidway), Error);
    EXPECT_TRUE(waiting.get().empty());
    EXPECT_FALSE(results.covers(volume, 0));
}

}  // namespace
}  // namespace voxcast::testing
