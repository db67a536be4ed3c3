// What crowds get on cheap and costly views, from their arrival until they leave, on a simulated clock.
#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "pacing_simulation.h"

namespace voxcast::simulation {
namespace {

/// With this power of the pixels, a frame takes a quarter of the time at a fifth of the side.
constexpr double kUsualExponent = 0.43;

/// Returns a GPU that takes `fullMs` for 1920x1080, and whose host can serve 9,000 frames a second.
Processor gpuTaking(double fullMs, double exponent = kUsualExponent, std::map<double, double> stalls = {}) {
    return {.machine = Machine::gpu(),
            .fixedMs = 0,
            .msPerMegapixel = fullMs / std::pow(1920 * 1080e-6, exponent),
            .exponent = exponent,
            .hostMs = 1000.0 / 9000,
            .turnMs = 2,
            .stalls = std::move(stalls),
            .hindrance = 4};
}

/// Clients that drag alike, evenly out of step with each other.
struct Group {
    int clients;
    double from = 0;
    double to = 10;
    double viewsPerSecond = 30;
    double cost = 1;
    /// They have seen a picture long before, so the server knows that their links can carry full frames.
    bool acquainted = false;
};

/// What a group saw over some time.
struct Outcome {
    double slowestFramesPerSecond = std::numeric_limits<double>::infinity();
    double delay99 = 0;
    /// The widths of its moving frames, in order.
    std::vector<int> widths;
    double changesOfSizeEach = 0;

    [[nodiscard]] int width(double quantile) const {
        return widths.at(static_cast<std::size_t>(quantile * static_cast<double>(widths.size() - 1)));
    }
};

class Hall {
public:
    Hall(const Processor& processor, const std::vector<Group>& groups) : world_(processor) {
        for (const Group& group : groups) {
            firstOfGroup_.push_back(drags_.size());
            for (int i = 0; i < group.clients; ++i) {
                drags_.push_back(
                    {group.from + i / group.viewsPerSecond / group.clients, group.to, group.viewsPerSecond});
                // The frames are made small, since their bytes would only slow the test down.
                Habits habits{
                    .links = {{0, kNear}}, .drags = {drags_.back()}, .detail = 0.05, .cost = group.cost};
                if (group.acquainted) habits.drags.push_back({0, 0});
                world_.add(std::move(habits));
            }
        }
        firstOfGroup_.push_back(drags_.size());
        world_.run();
    }

    [[nodiscard]] Outcome between(double from, double to, std::size_t group = 0) const {
        Outcome outcome;
        std::vector<double> delays;
        const auto clients = static_cast<double>(firstOfGroup_[group + 1] - firstOfGroup_[group]);
        for (std::size_t client = firstOfGroup_[group]; client < firstOfGroup_[group + 1]; ++client) {
            const Seen all = world_.seen(client);
            const Seen seen = all.between(from, to);
            std::ranges::copy(all.delays(drags_[client], from, to), std::back_inserter(delays));
            outcome.slowestFramesPerSecond =
                std::min(outcome.slowestFramesPerSecond, seen.framesPerSecond(from, to));
            outcome.changesOfSizeEach += seen.changesOfSize() / clients;
            for (const Shown& frame : seen.frames) {
                if (!frame.spec.resting) outcome.widths.push_back(frame.spec.size[0]);
            }
        }
        std::ranges::sort(delays);
        std::ranges::sort(outcome.widths);
        outcome.delay99 = delays.at(delays.size() * 99 / 100);
        return outcome;
    }

private:
    World world_;
    std::vector<Drag> drags_;
    std::vector<std::size_t> firstOfGroup_;
};

TEST(ArrivingCrowd, OnACheapViewMissesNoFrameAndHardlyQueues) {
    for (const bool acquainted : {false, true}) {
        const Hall hall(gpuTaking(0.2), {{.clients = 256, .from = 2, .to = 12, .acquainted = acquainted}});
        EXPECT_GE(hall.between(2, 12).slowestFramesPerSecond, 29.8);
        EXPECT_LT(hall.between(2, 12).delay99, 33);
        // The benchmark measures from half a second on.
        const Outcome settled = hall.between(2.5, 12);
        EXPECT_LT(settled.delay99, 13);
        // The GPU has time for 256 frames that are 1,166 pixels wide.
        EXPECT_EQ(settled.width(0.5), 1152);
        EXPECT_GE(settled.width(0), 768);
        EXPECT_LT(hall.between(3, 12).changesOfSizeEach, 4);
    }
}

TEST(ArrivingCrowd, OnAMiddlingViewIsOnTimeThoughItsDataMustBePrepared) {
    for (const bool acquainted : {false, true}) {
        const Hall hall(gpuTaking(0.6, kUsualExponent, {{2, 100}}),
                        {{.clients = 256, .from = 2, .to = 12, .acquainted = acquainted}});
        const Outcome outcome = hall.between(2, 12);
        EXPECT_GE(outcome.slowestFramesPerSecond, 24);
        EXPECT_LT(outcome.delay99, 250);
        EXPECT_LT(hall.between(2.5, 12).delay99, 100);
        EXPECT_EQ(hall.between(3, 12).width(0), 384);
    }
}

TEST(ArrivingCrowd, FindsTheSizeThatFitsHoweverTheTimeFallsWithThePixels) {
    for (const double exponent : {0.35, 0.6, 1.0}) {
        SCOPED_TRACE(exponent);
        // In each case the GPU has time for just 30 frames a second at a width of 640.
        const double fullMs = 1000.0 / 30 / 128 * std::pow(9, exponent);
        const Hall hall(gpuTaking(fullMs, exponent),
                        {{.clients = 128, .from = 2, .to = 12, .acquainted = true}});
        EXPECT_GE(hall.between(2, 12).slowestFramesPerSecond, 29);
        EXPECT_LT(hall.between(2, 12).delay99, 150);
        const Outcome settled = hall.between(4, 12);
        EXPECT_LT(settled.delay99, 33);
        EXPECT_EQ(settled.width(0.5), 640);
        EXPECT_GE(settled.width(0.01), 480);
        EXPECT_LE(settled.width(0.99), 768);
    }
}

TEST(ArrivingCrowd, OnAVeryCostlyViewGoesBelowAFifthToStayOnTime) {
    const Hall hall(gpuTaking(50, 0.8), {{.clients = 16, .from = 2, .to = 12, .acquainted = true}});
    const Outcome outcome = hall.between(2, 12);
    EXPECT_GE(outcome.slowestFramesPerSecond, 22);
    EXPECT_LT(outcome.delay99, 150);
    EXPECT_LT(outcome.width(0.9), 384);
}

TEST(ArrivingCrowd, DoesNotWaitForTheFullFramesThatItFirstAskedFor) {
    // Those would take 2.6 s.
    const Hall hall(gpuTaking(10, 1), {{.clients = 256, .from = 2, .to = 6, .acquainted = true}});
    EXPECT_LT(hall.between(2, 2.2).delay99, 600);
    EXPECT_GE(hall.between(3, 6).slowestFramesPerSecond, 20);
}

TEST(ArrivingCrowd, ThatTheHostCannotServeIsNotShrunkInVain) {
    const Outcome outcome = Hall(gpuTaking(0.2), {{.clients = 512, .to = 4}}).between(0, 4);
    EXPECT_GE(outcome.slowestFramesPerSecond, 16);
    EXPECT_LT(outcome.delay99, 250);
    EXPECT_EQ(outcome.width(0), 384);
}

TEST(ArrivingCrowd, ThatFitsIsNotShrunkByAStall) {
    const Hall hall(gpuTaking(0.2, kUsualExponent, {{2, 100}, {3, 20}, {4, 100}}),
                    {{.clients = 100, .from = 2, .to = 6, .acquainted = true}});
    EXPECT_EQ(hall.between(2.5, 6).width(0), 1920);
}

TEST(SettledCrowd, GivesANewcomerItsSizeAtOnce) {
    const Hall hall(gpuTaking(2),
                    {{.clients = 48, .to = 6}, {.clients = 8, .from = 4, .to = 6, .acquainted = true}});
    const Outcome newcomers = hall.between(4, 4.5, 1);
    EXPECT_LE(newcomers.width(1), hall.between(3, 4).width(1));
    EXPECT_LT(newcomers.delay99, 50);
}

TEST(SettledCrowd, IsNotShrunkToServeMoreThanThirtyFramesASecond) {
    const Outcome outcome =
        Hall(gpuTaking(0.6), {{.clients = 48, .to = 4, .viewsPerSecond = 120}}).between(1, 4);
    EXPECT_GE(outcome.slowestFramesPerSecond, 30);
    EXPECT_EQ(outcome.width(0), 1920);
}

TEST(SettledCrowd, OnACostlyViewLeavesCheapViewsTheirSize) {
    for (const int costly : {1, 10}) {
        const Hall hall(gpuTaking(50, 0.8),
                        {{.clients = costly, .to = 5}, {.clients = 32, .to = 5, .cost = 0.004}});
        EXPECT_GE(hall.between(1, 5).slowestFramesPerSecond, 20);
        EXPECT_GE(hall.between(1, 5, 1).slowestFramesPerSecond, 29.5);
        EXPECT_EQ(hall.between(1, 5, 1).width(0), 1920);
    }
}

TEST(LeavingCrowd, GivesItsTimeToThoseWhoStay) {
    const Hall hall(gpuTaking(0.6),
                    {{.clients = 8, .to = 11}, {.clients = 92, .to = 9}, {.clients = 156, .to = 3}});
    EXPECT_EQ(hall.between(2, 3).width(0.5), 384);
    // The GPU has time for 100 frames that are 969 pixels wide.
    const Outcome fewer = hall.between(7, 9, 1);
    EXPECT_EQ(fewer.width(0.5), 960);
    EXPECT_GE(fewer.slowestFramesPerSecond, 29);
    EXPECT_EQ(hall.between(9.5, 11).width(0), 1920);
}

TEST(CrowdGovernor, TakesNoLoadFromFramesThatWaitForVoxelsOrWereGivenUp) {
    enum class Others { Loading, GivenUp, Queued };
    for (const Others others : {Others::Loading, Others::GivenUp, Others::Queued}) {
        CrowdGovernor crowd(Machine::gpu());
        const auto start = [&](std::uint64_t pane, double seconds) {
            crowd.noteMoving(pane, at(seconds));
            return crowd.started(pane, 2e6, false);
        };
        for (int i = 0; i < 100; ++i) {
            const auto ticket = start(crowd.enrol(), 0);
            if (others == Others::GivenUp) crowd.abandoned(ticket);
            if (others != Others::Loading) crowd.queued(ticket);
        }
        const std::uint64_t pane = crowd.enrol();
        for (int frame = 0; frame < 30; ++frame) {
            const auto ticket = start(pane, frame / 30.0);
            crowd.queued(ticket);
            crowd.drawn(ticket, 1, at(frame / 30.0 + 0.01));
            crowd.finished(ticket, 5);
        }
        EXPECT_EQ(crowd.share().pixels < 2e6, others == Others::Queued);
    }
}

}  // namespace
}  // namespace voxcast::simulation
