// What clients get over their links and from a busy machine, on a simulated clock.
#include <algorithm>

#include <gtest/gtest.h>

#include "pacing_simulation.h"

namespace voxcast::simulation {
namespace {

Seen seenBy(Habits habits, const Processor& processor = kGpu) {
    World world(processor);
    world.add(std::move(habits));
    world.run();
    return world.seen();
}

/// Expects the frame rate in every second, and not only on average.
void expectFluent(const Seen& seen, double from, double to, double framesPerSecond, double behind) {
    EXPECT_LE(seen.furthestBehind(from, to), behind) << "from " << from;
    for (double second = from + 0.25; second + 1 <= to; second += 1) {
        EXPECT_GE(seen.framesPerSecond(second, second + 1), framesPerSecond) << "at " << second;
    }
}

TEST(SlowLink, FollowsADragFromItsFirstMoment) {
    for (const double detail : {0.5, 1.0, 2.0}) {
        for (const double viewsPerSecond : {30, 60}) {
            SCOPED_TRACE(testing::Message() << "detail " << detail << ", views " << viewsPerSecond);
            const Seen seen =
                seenBy({.links = {{0, kSlow}}, .drags = {{0, 60, viewsPerSecond}}, .detail = detail});
            expectFluent(seen, 0, 60, 20, 0.25);
            EXPECT_GE(seen.between(1, 60).narrowest(), 480);
        }
    }
}

TEST(SlowLink, RefinesARestingPictureAtTheLinksRate) {
    const Seen rest = seenBy({.links = {{0, kSlow}}, .drags = {{0, 3}}}).between(3, 100);
    EXPECT_LT(rest.completedAt(ImageFormat::Jpeg), 4);
    // 1.3 MB take 2.1 s.
    EXPECT_LT(rest.completedAt(ImageFormat::Png), 5.8);
    int rows = 0;
    for (const Shown& frame : rest.frames) {
        EXPECT_EQ(frame.final, &frame == &rest.frames.back());
        if (!frame.spec.resting) continue;
        ASSERT_TRUE(frame.spec.rows);
        EXPECT_EQ(frame.spec.format, rows < 1080 ? ImageFormat::Jpeg : ImageFormat::Png);
        EXPECT_EQ(frame.spec.rows->first, rows % 1080);
        rows += frame.spec.rows->count;
    }
    EXPECT_EQ(rows, 2 * 1080);
}

TEST(SlowLink, DoesNotKeepANewDragBehindARefinement) {
    for (const double firstDrag : {0.0, 2.0}) {
        for (int tenths = 1; tenths < 35; ++tenths) {
            const double again = firstDrag + 0.101 * tenths;
            expectFluent(seenBy({.links = {{0, kSlow}}, .drags = {{0, firstDrag}, {again, again + 3}}}),
                         again, again + 3, 20, 0.25);
        }
    }
}

TEST(SlowLink, IsNotOverratedAfterFramesThatNeverFilledIt) {
    const Drag small{.from = 0, .to = 20, .view = {.size = {200, 200}}};
    const Drag seldom{0, 20, 8};
    for (const Drag& before : {small, seldom}) {
        expectFluent(seenBy({.links = {{0, kSlow}}, .drags = {before, {20, 25}}}), 20, 25, 20, 0.25);
    }
}

TEST(SlowLink, IsSharedByPanes) {
    World world(kGpu);
    world.add({.links = {{0, kSlow}}, .drags = {{0, 20, 60, "a"}, {0, 20, 60, "b"}, {0, 0, 1, "still"}}});
    world.run();
    expectFluent(world.seen(0, "a"), 1, 20, 15, 0.3);
    expectFluent(world.seen(0, "b"), 1, 20, 15, 0.3);
    EXPECT_LT(world.seen(0, "still").completedAt(ImageFormat::Jpeg), 5);
}

TEST(SlowLink, CopesWithJitter) {
    const Seen seen = seenBy({.links = {{0, {625e3, 0.1, 0.03}}}, .drags = {{0, 30}}});
    expectFluent(seen, 0, 30, 20, 0.3);
    EXPECT_GE(seen.between(1, 30).narrowest(), 480);
}

TEST(FastLink, GivesEveryViewAFullFrameOnceItIsKnown) {
    for (const double viewsPerSecond : {10, 30, 60}) {
        const Seen seen = seenBy({.links = {{0, kFastAndFar}}, .drags = {{0, 20, viewsPerSecond}}});
        expectFluent(seen, 0.5, 20, viewsPerSecond - 1, 0.11 + 1 / viewsPerSecond);
        EXPECT_EQ(seen.between(viewsPerSecond == 60 ? 1 : 3, 20).narrowest(), 1920) << viewsPerSecond;
    }
}

TEST(FastLink, StaysFullSizeThroughJitter) {
    const Seen seen = seenBy({.links = {{0, {125e6, 0.1, 0.04}}}, .drags = {{0, 30}}});
    expectFluent(seen, 4, 30, 50, 0.2);
    EXPECT_EQ(seen.between(4, 30).narrowest(), 1920);
}

TEST(FastLink, IsNotUnderratedAfterTinyFrames) {
    const Drag tiny{.from = 2, .to = 30, .view = {.size = {32, 32}}};
    const Seen seen = seenBy({.links = {{0, {125e6, 0.1, 0.01}}}, .drags = {{0, 2}, tiny, {31, 33}}});
    EXPECT_EQ(seen.between(31, 33).narrowest(), 1920);
}

TEST(FastLink, GetsTheLosslessPictureInFewPieces) {
    const Seen far = seenBy({.links = {{0, kFastAndFar}}, .drags = {{0, 2}}}).between(2.11, 100);
    EXPECT_LE(far.frames.size(), 3);
    EXPECT_LT(far.completedAt(ImageFormat::Png), 2.4);
    const Seen near = seenBy({.links = {{0, kNear}}, .drags = {{0, 0}}});
    EXPECT_TRUE(
        std::ranges::none_of(near.frames, [](const Shown& frame) { return frame.spec.rows.has_value(); }));
    EXPECT_TRUE(near.frames.back().final);
}

TEST(ChangingLink, IsFollowedDownAndUpAgain) {
    const Seen seen = seenBy(
        {.links = {{0, {2.5e6, 0.1}}, {5, kSlow}, {15, kFastAndFar}, {25, kSlow}}, .drags = {{0, 40}}});
    expectFluent(seen, 6, 15, 20, 0.25);
    EXPECT_EQ(seen.between(18, 25).narrowest(), 1920);
    expectFluent(seen, 18, 25, 59, 0.13);
    // A round trip's worth of full frames was on its way, and takes 2.5 s.
    expectFluent(seen, 29, 40, 20, 0.25);
}

TEST(ChangingLink, IsNotTakenForSlowWhenItGetsLonger) {
    const Seen seen = seenBy({.links = {{0, {125e6, 0.005}}, {5, {125e6, 0.15}}}, .drags = {{0, 20}}});
    expectFluent(seen, 10, 20, 59, 0.18);
    EXPECT_EQ(seen.between(10, 20).narrowest(), 1920);
}

TEST(Client, ThatDecodesSlowlyGetsNoQueue) {
    const Seen bySize =
        seenBy({.links = {{0, kNear}}, .drags = {{0, 20}}, .decodeSecondsPerMegapixel = 0.05});
    expectFluent(bySize, 1, 20, 20, 0.2);
    const Seen byFrame = seenBy({.links = {{0, kNear}}, .drags = {{0, 20}}, .decodeSeconds = 0.05});
    expectFluent(byFrame, 1, 20, 17, 0.25);
    EXPECT_GE(byFrame.between(1, 20).narrowest(), 384);
    EXPECT_LT(byFrame.completedAt(ImageFormat::Png), 25);
}

TEST(Client, MayAcknowledgeOnlySomeFrames) {
    expectFluent(seenBy({.links = {{0, kSlow}}, .drags = {{0, 20}}, .acknowledgesEvery = 3}), 0, 20, 20,
                 0.27);
    for (const Link& link : {kNear, kFastAndFar}) {
        const Seen seen = seenBy({.links = {{0, link}}, .drags = {{0, 20}}, .acknowledgesEvery = 3});
        expectFluent(seen, 3, 20, 59, 0.13);
        EXPECT_EQ(seen.between(3, 20).narrowest(), 1920);
    }
}

TEST(Client, ThatNeverAcknowledgesGetsOneWindow) {
    const Drag exact{.from = 0, .to = 10, .view = {.size = {1920, 1080}, .quality = 75, .adaptive = false}};
    EXPECT_EQ(seenBy({.links = {{0, kNear}}, .drags = {exact}, .acknowledgesEvery = 0}).frames.size(), 3);
    const Drag tiny{.from = 0, .to = 10, .view = {.size = {8, 8}}};
    EXPECT_EQ(seenBy({.links = {{0, kNear}}, .drags = {tiny}, .acknowledgesEvery = 0}).frames.size(), 32);
    EXPECT_LT(seenBy({.links = {{0, kNear}}, .drags = {{0, 10}}, .acknowledgesEvery = 0}).frames.back().at,
              1);
}

TEST(ExactFrames, FillTheLinkWithoutAGrowingQueue) {
    const Drag drag{0, 30, 200, "main", {.size = {640, 360}, .adaptive = false}};
    for (const Link& before : {kSlow, kFastAndFar, kNear}) {
        const Seen slow = seenBy({.links = {{0, before}, {10, kSlow}}, .drags = {drag}});
        EXPECT_GT(slow.framesPerSecond(15, 30), 0.95 * 625 / 24.3);
        EXPECT_LT(slow.furthestBehind(15, 30), 0.3);
        const Seen fast = seenBy({.links = {{0, before}, {10, kFastAndFar}}, .drags = {drag}});
        EXPECT_GT(fast.framesPerSecond(15, 30), 190);
        EXPECT_TRUE(std::ranges::all_of(fast.frames, [](const Shown& frame) {
            return frame.final && frame.spec.size[0] == 640 && frame.spec.quality == 85 && !frame.spec.rows;
        }));
    }
}

/// Adds clients that move 30 times a second, either all at the same moments or spread between them.
void addCrowd(World& world, int clients, double to, bool together) {
    for (int i = 0; i < clients; ++i) {
        // The frames are made small, since their bytes would only slow the test down.
        world.add(
            {.links = {{0, kNear}}, .drags = {{together ? 0 : i / 30.0 / clients, to, 30}}, .detail = 0.05});
    }
}

TEST(Crowd, Of256GetsSteadyAndSimilarPictures) {
    for (const bool together : {false, true}) {
        World world(kGpu);
        addCrowd(world, 255, 15, together);
        world.add({.links = {{0, kNear}}, .drags = {{0, 25, 30}}});
        world.run();
        int changes = 0;
        double frames = 0;
        double similar = 0;
        for (int client = 0; client < 256; ++client) {
            const Seen seen = world.seen(client);
            EXPECT_GE(seen.framesPerSecond(0, 5), 25);
            EXPECT_GE(seen.framesPerSecond(3, 15), 29.8);
            expectFluent(seen, 2, 15, 28, 0.11);
            EXPECT_GE(seen.between(3, 15).narrowest(), 640);
            for (const Shown& frame : seen.between(3, 15).frames) {
                frames += 1;
                similar += frame.spec.size[0] >= 768 && frame.spec.size[0] <= 1152 ? 1 : 0;
            }
            changes += seen.between(3, 15).changesOfSize();
        }
        EXPECT_GT(similar / frames, 0.97);
        EXPECT_LT(changes / 256.0, 3) << "changes of size in 12 s";
        EXPECT_EQ(world.seen(255).between(21, 25).narrowest(), 1920);
    }
}

TEST(Crowd, ThatFitsIsNotShrunk) {
    for (const bool together : {false, true}) {
        World world(kGpu);
        addCrowd(world, 75, 4, together);
        world.run();
        for (int client = 0; client < 75; ++client)
            EXPECT_EQ(world.seen(client).between(0.5, 4).narrowest(), 1920);
    }
}

TEST(Crowd, ThatNoSizeWouldServeKeepsAUsefulOne) {
    World world(kGpu);
    addCrowd(world, 1000, 5, false);
    world.run();
    for (int client = 0; client < 1000; ++client) EXPECT_GE(world.seen(client).narrowest(), 384);
}

TEST(Crowd, AtRestSetsNoTimers) {
    World world(kGpu);
    addCrowd(world, 1000, 0, true);
    EXPECT_LT(world.run(), 2);
    for (int client = 0; client < 1000; ++client) EXPECT_TRUE(world.seen(client).frames.back().final);
}

TEST(SlowMachine, GivesADragFifteenFramesASecond) {
    const Seen seen = seenBy({.links = {{0, kNear}}, .drags = {{0, 10}}}, kCpu);
    expectFluent(seen, 0, 10, 15, 0.2);
    EXPECT_GE(seen.between(1, 10).narrowest(), 480);
    EXPECT_LE(seen.between(1, 10).changesOfSize(), 2);
}

TEST(SlowMachine, KeepsUpOverASlowLinkToo) {
    const Seen seen = seenBy({.links = {{0, kSlow}}, .drags = {{0, 10}, {12, 15}}}, kCpu);
    expectFluent(seen, 0, 10, 20, 0.25);
    expectFluent(seen, 12, 15, 20, 0.25);
}

TEST(SlowMachine, DoesNotShrinkWhereThatSavesNothing) {
    const Seen seen = seenBy({.links = {{0, kNear}}, .drags = {{0, 20}}}, {Machine::gpu(), 100, 1});
    EXPECT_GE(seen.between(5, 20).narrowest(), 640);
}

}  // namespace
}  // namespace voxcast::simulation
