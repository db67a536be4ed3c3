#include <cmath>
#include <set>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "cli/bench/motion.h"
#include "cli/bench/quality.h"
#include "cli/bench/timing.h"
#include "cli/option_values.h"
#include "render/base/error.h"

namespace voxcast::bench {
namespace {

Time at(int milliseconds) {
    return Time() + std::chrono::milliseconds(milliseconds);
}

TEST(Percentile, IsTheNearestRank) {
    std::vector<double> values(200);
    for (int i = 0; i < 200; ++i) values[i] = 1 + i * 37 % 200;
    EXPECT_EQ(percentile(values, 0), 1);
    EXPECT_EQ(percentile(values, 0.5), 100);
    EXPECT_EQ(percentile(values, 0.99), 198);
    EXPECT_EQ(percentile(values, 1), 200);
    EXPECT_EQ(percentile({3, 1, 2}, 0.99), 3);
    EXPECT_TRUE(std::isnan(percentile({}, 0.5)));
}

TEST(ViewLog, AnOvertakenViewWaitsFromWhenItWasDueForTheNewerFrame) {
    ViewLog log;
    for (int id = 1; id <= 4; ++id) log.sent({id, at(10 * id), at(10 * id + 3), /*measured=*/id > 1});
    EXPECT_FALSE(log.shown(0, at(41)));
    EXPECT_EQ(log.shown(3, at(50)).value_or(ViewLog::View()).sent, at(33));
    EXPECT_FALSE(log.shown(3, at(55))) << "a refinement shows nothing new";
    EXPECT_TRUE(log.awaitsMeasured());
    log.shown(4, at(57));
    EXPECT_FALSE(log.awaitsMeasured());
    EXPECT_EQ(log.delaysMs(), (std::vector<double>{30, 20, 17}));
    EXPECT_EQ(log.worstUnmeasuredMs(), 40);
}

TEST(EmulatedLink, QueuesWhatComesFasterThanItsRate) {
    // 25,000 bytes take 40 ms at 5 Mbit/s.
    Link link(5e6, 0.05);
    for (int i = 0; i < 100; ++i) EXPECT_EQ(link.carry(25000, at(10 * i)), at(40 * (i + 1) + 50));
    EXPECT_EQ(link.carry(25000, at(9000)), at(9090)) << "idle time is not saved up";
    EXPECT_EQ(Link(0, 0.05).carry(1 << 30, at(7)), at(57));
}

TEST(EmulatedLink, RatesAreDecimal) {
    EXPECT_EQ(parseBitRate("5M"), 5e6);
    EXPECT_EQ(parseBitRate("1.5g"), 1.5e9);
    EXPECT_EQ(parseBitRate("64000"), 64e3);
    for (const char* bad : {"", "M", "5", "-5M", "5MB", "nan"}) EXPECT_THROW(parseBitRate(bad), Error) << bad;
}

TEST(Pace, SpreadsClientsOverATickAndOverACycle) {
    EXPECT_DOUBLE_EQ((Pace{.rate = 20, .phase = 0.25}.secondsAt(3)), 0.1625);
    for (int tick = 0; tick < 200; ++tick) {
        int dragging = 0;
        for (int client = 0; client < 4; ++client)
            dragging +=
                Pace{.rate = 16, .dragSeconds = 1, .pauseSeconds = 3, .phase = client / 4.0}.pausesAt(tick)
                    ? 0
                    : 1;
        EXPECT_EQ(dragging, 1) << tick;
        EXPECT_FALSE((Pace{.rate = 16, .phase = 0.5}.pausesAt(tick)));
    }
}

TEST(Stretching, InterpolatesBetweenPixelCentres) {
    Image image(2, 2, 1);
    std::ranges::copy(std::array<std::uint8_t, 4>{0, 80, 160, 240}, image.bytes().begin());
    const Image larger = stretched(image, 4, 4);
    const std::array weights{0.0, 0.25, 0.75, 1.0};
    for (int y = 0; y < 4; ++y) {
        for (int x = 0; x < 4; ++x) EXPECT_EQ(*larger.pixel(x, y), 80 * weights.at(x) + 160 * weights.at(y));
    }
}

TEST(ChangingTransfer, ShowsOtherBytesEachTime) {
    const Motion motion = changingTransfer(
        Json::parse(
            R"({"mode": "composite", "layers": [{"window": [0, 255], "opacity": [[30, 0], [255, 0.9]]}]})"),
        2);
    std::set<std::array<double, 3>> visibleSets;
    for (int i = 0; i < 5000; ++i) {
        const Json points = Json::parse(motion(i % 2, i / 2)).at("layers").at(0).at("opacity");
        std::vector<double> clear;
        for (const std::array<double, 2> point : points) {
            if (point[1] == 0) {
                clear.push_back(std::floor(point[0]));
            } else {
                EXPECT_NEAR(point[1], 0.004 * (point[0] - 30), 1e-9) << "the rest of the ramp stays";
            }
        }
        EXPECT_GT(clear.front(), 35) << "the outermost matter changes, whichever step a run ends on";
        visibleSets.insert({clear.front(), clear.at(clear.size() - 2), clear.back()});
    }
    EXPECT_EQ(visibleSets.size(), 5000U);
}

}  // namespace
}  // namespace voxcast::bench
