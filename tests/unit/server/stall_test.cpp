// The rules for slow, silent and hasty clients, on a simulated clock; and the queue of large pictures.
#include <future>

#include <gtest/gtest.h>

#include "net/allowance.h"
#include "net/liveness.h"
#include "render/frame/image_queue.h"

namespace voxcast {
namespace {

using namespace std::chrono_literals;
using net::Clock;
using net::Stall;

/// Runs a Liveness on a simulated clock, with a time-out of a minute.
class WatchedClient : public testing::Test {
protected:
    /// Returns after how many seconds the client is dropped, or -1 if it is not.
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

class ImageQueueTest : public testing::Test {
protected:
    using Started = std::future<ImageQueue::Room>;

    Started submit(const FrameRequest& request, double turns = 1) {
        const auto start = std::make_shared<std::promise<ImageQueue::Room>>();
        const ImageQueue::Start give = [start](ImageQueue::Room room) { start->set_value(room); };
        const std::optional<ImageQueue::Room> room = queue.tryTake(request, turns);
        room ? give(*room) : queue.wait(request, turns, give);
        return start->get_future();
    }

    /// Returns whether a request is still waiting. It first sends a cancelled request through the same line:
    /// once that has left, the queue has considered all the requests before it.
    bool waits(const Started& started, const FrameSpec& spec) {
        EXPECT_EQ(submit({.spec = spec, .cancelled = std::make_shared<std::atomic<bool>>(true)}).get().bytes,
                  0U);
        return started.wait_for(0s) != std::future_status::ready;
    }

    static constexpr FrameSpec kScreen{.size = {2048, 2048}};
    /// The line for such screens holds two of them.
    ImageQueue queue{std::size_t{512} << 20U};
};

TEST_F(ImageQueueTest, NoKindOfPictureHoldsUpAnother) {
    const std::array<FrameSpec, 4> kinds{{{.size = {4096, 4096}, .quick = true},
                                          {.size = {2048, 2048}, .quick = true, .resting = true},
                                          kScreen,
                                          {.size = {16384, 16384}, .quick = true}}};
    std::array<FrameRequest, 3> clients;
    std::vector<std::pair<ImageQueue::Room, Started>> lines;
    for (const FrameSpec& spec : kinds) {
        for (FrameRequest& client : clients) client.spec = spec;
        Started first = submit(clients[0]);
        ASSERT_EQ(first.wait_for(0s), std::future_status::ready);
        if (spec.size[0] <= 4096) submit(clients[1]).get();
        lines.emplace_back(first.get(), submit(clients[2]));
        EXPECT_TRUE(waits(lines.back().second, spec));
    }
    for (auto& [room, next] : lines) {
        queue.release(room);
        EXPECT_EQ(next.get().bytes, room.bytes);
    }
}

TEST_F(ImageQueueTest, AQuickPictureNeverWaitsBehindCostlyOnes) {
    constexpr double kCostly = 1e6;
    const std::array<FrameRequest, 4> clients{
        {{.spec = kScreen}, {.spec = kScreen}, {.spec = kScreen}, {.spec = kScreen}}};
    EXPECT_TRUE(queue.tryTake(clients[0], kCostly));
    EXPECT_TRUE(queue.tryTake(clients[1], kCostly));
    EXPECT_FALSE(queue.tryTake(clients[2], kCostly));
    EXPECT_TRUE(queue.tryTake(clients[3], 1));
}

TEST_F(ImageQueueTest, OneAccountLeavesRoomForOthers) {
    const FrameRequest greedy{.spec = kScreen};
    const FrameRequest other{.spec = kScreen};
    const auto first = submit(greedy).get();
    Started second = submit(greedy);
    const auto overtaking = submit(other).get();
    queue.release(overtaking);
    EXPECT_TRUE(waits(second, kScreen));
    queue.release(first);
    EXPECT_EQ(second.get().bytes, first.bytes);
}

TEST_F(ImageQueueTest, APictureThatIsCancelledLeavesThoughNothingElseHappens) {
    const FrameRequest request{.spec = kScreen, .cancelled = std::make_shared<std::atomic<bool>>(false)};
    submit(request).get();
    Started second = submit(request);
    EXPECT_TRUE(waits(second, kScreen));
    *request.cancelled = true;
    EXPECT_EQ(second.get().bytes, 0U);
}

}  // namespace
}  // namespace voxcast
