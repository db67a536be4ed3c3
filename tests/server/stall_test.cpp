// The rules for slow, silent and hasty clients, on a simulated clock; and the queue of large pictures.
#include <future>

#include <gtest/gtest.h>

#include "net/allowance.h"
#include "net/liveness.h"
#include "render/picture_queue.h"

namespace voxcast {
namespace {

using namespace std::chrono_literals;
using net::Clock;
using net::Stall;

class WatchedClient : public testing::Test {
protected:
    /// Gives the seconds until it is dropped, or -1.
    int run(int seconds, const std::function<void(int)>& eachSecond = [](int) {}) {
        for (int second = 1; second <= seconds; ++second) {
            now += 1s;
            eachSecond(second);
            stall = liveness.check(traffic, now);
            if (stall) return second;
        }
        return -1;
    }

    Clock::time_point now{1000h};
    net::Liveness liveness{60s, now};
    net::Liveness::Traffic traffic;
    std::optional<Stall> stall;
};

TEST_F(WatchedClient, ABrowserMayRestForADayAndIsMissedAfterAMinute) {
    const auto answerPings = [&](int second) {
        if (second % 20 != 0) return;
        liveness.heardPong(liveness.pinged(), now);
    };
    EXPECT_EQ(run(86400, answerPings), -1);
    EXPECT_EQ(run(100), 61);
    EXPECT_EQ(stall, Stall::Silent);
}

TEST_F(WatchedClient, AScriptMaySleepForAnHourEvenAfterItAnsweredOldPings) {
    const std::string old = liveness.pinged();
    EXPECT_EQ(run(3000), -1);
    liveness.heardMessage(now);
    liveness.pinged();
    liveness.heardPong(old, now);
    EXPECT_EQ(run(4000), 3601);
}

TEST_F(WatchedClient, AScriptMaySleepAfterItWaitedForAnAnswer) {
    liveness.heardPong(liveness.pinged(), now);
    liveness.sentText();
    EXPECT_EQ(run(3000), -1);
}

TEST_F(WatchedClient, AFrameThatComesLateStillGetsAWholeMinute) {
    liveness.heardMessage(now);
    EXPECT_EQ(run(500), -1);
    liveness.sentFrame(now);
    EXPECT_EQ(run(100, [&](int) { liveness.sentFrame(now); }), 61);
}

TEST_F(WatchedClient, AModemMayTakeAnHourOverAFrameButNotStop) {
    liveness.sentFrame(now);
    traffic.writing = true;
    EXPECT_EQ(run(3600, [&](int) { traffic.deliveredBytes += 1024; }), -1);
    EXPECT_EQ(run(100), 61);
    EXPECT_EQ(stall, Stall::NotReading);
}

TEST_F(WatchedClient, AMessageMayBeSlowButNotDribble) {
    traffic.reading = true;
    EXPECT_EQ(run(800, [&](int) { traffic.readBytes += 1024; }), -1);
    EXPECT_EQ(run(100, [&](int) { traffic.readBytes += 100; }), 61);
    EXPECT_EQ(stall, Stall::NotSending);
}

TEST_F(WatchedClient, IsNotBlamedWhileTheServerDoesNotListen) {
    liveness.sentFrame(now);
    traffic.reading = traffic.deaf = true;
    EXPECT_EQ(run(7200), -1);
}

TEST(RateLimit, ASecondsWorthComesAtOnceAndTheRestAtTheRate) {
    net::RateLimit limit(1000);
    const Clock::time_point start(1000h);
    Clock::time_point now = start;
    for (int i = 0; i < 1000; ++i) ASSERT_LE(limit.count(now), now);
    for (int i = 0; i < 5000; ++i) now = std::max(now, limit.count(now));
    EXPECT_EQ(now - start, 5s);
}

TEST(Allowance, SharesGiveBackWhatTheyHold) {
    const net::Allowance allowance;
    net::Allowance::Share first(allowance);
    ASSERT_TRUE(first.resize(6, 10));
    {
        net::Allowance::Share second(allowance);
        EXPECT_FALSE(second.resize(5, 10));
        EXPECT_TRUE(second.resize(4, 10));
        const net::Allowance::Share moved(std::move(second));
        EXPECT_EQ(allowance.used(), 10U);
    }
    EXPECT_TRUE(first.resize(2, 0));
    EXPECT_EQ(allowance.used(), 2U);
}

TEST(PictureQueue, PostersWaitTheirTurnAndHoldUpNoScreen) {
    std::array<std::promise<Done<Frame>>, 4> starts;
    std::array<std::future<Done<Frame>>, 4> started;
    std::array<std::promise<bool>, 4> ends;
    for (std::size_t i = 0; i < starts.size(); ++i) started[i] = starts[i].get_future();
    PictureQueue queue(std::size_t{2} << 30U, [&](const FrameRequest& request, Done<Frame> done) {
        starts[request.spec.quality].set_value(std::move(done));
    });
    const auto submit = [&](int number, int side) {
        auto cancelled = std::make_shared<std::atomic<bool>>(false);
        queue.submit({.spec = {.size = {side, side}, .quality = number}, .cancelled = cancelled},
                     [&ends, number](const Result<Frame>& frame) { ends[number].set_value(frame.ok()); });
        return cancelled;
    };
    const auto hasStarted = [&](int number) {
        return started[number].wait_for(0s) == std::future_status::ready;
    };

    submit(0, 16384);
    *submit(1, 16384) = true;
    submit(2, 16384);
    submit(3, 2000);
    EXPECT_FALSE(ends[1].get_future().get());
    EXPECT_TRUE(hasStarted(0) && hasStarted(3));
    EXPECT_FALSE(hasStarted(2));

    started[0].get()(Frame{});
    started[2].get()(Frame{});
    EXPECT_TRUE(ends[2].get_future().get());
    EXPECT_FALSE(hasStarted(1));
}

}  // namespace
}  // namespace voxcast
