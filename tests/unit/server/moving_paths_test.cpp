// When the moving frames of a path-traced view get real paths, on a simulated clock.
#include <algorithm>

#include <gtest/gtest.h>

#include "pacing_simulation.h"

namespace voxcast::simulation {
namespace {

/// A client whose imitation takes about 1 ms on kGpu, and whose passes take `passCost` times as long.
Habits tracing(double from, double to, double passCost) {
    const ViewSettings view{.size = {1920, 1080}, .lighting = Lighting::Cinematic, .samples = 256};
    return {.links = {{0, kNear}}, .drags = {{from, to, 30, "main", view}}, .cost = 4, .passCost = passCost};
}

Seen seenAlone(Habits habits, const Processor& processor = kGpu) {
    World world(processor);
    world.add(std::move(habits));
    world.run();
    return world.seen();
}

std::ptrdiff_t framesWith(int paths, const Seen& seen) {
    return std::ranges::count(seen.frames, paths, [](const Shown& frame) { return frame.spec.paths; });
}

TEST(MovingPaths, ALoneClientGetsAsManyAsKeepItsFrameRate) {
    for (const auto& [passCost, paths] : {std::pair{2.0, 4}, {6.5, 2}, {11.5, 1}, {40.0, 0}}) {
        const Seen seen = seenAlone(tracing(0, 5, passCost)).between(1, 5);
        EXPECT_EQ(framesWith(paths, seen), std::ssize(seen.frames)) << passCost;
        EXPECT_GE(seen.framesPerSecond(1, 5), 29.5) << passCost;
        EXPECT_EQ(seen.narrowest(), 1920) << passCost;
    }
}

TEST(MovingPaths, AreNotTriedOnACpuOrWithoutTheDenoiser) {
    const Processor quickCpu{Machine::cpu(), kGpu.fixedMs, kGpu.msPerMegapixel};
    Habits grainy = tracing(0, 2, 2);
    grainy.drags.front().view.denoise = false;
    for (const Seen& seen : {seenAlone(tracing(0, 2, 2), quickCpu), seenAlone(grainy)})
        EXPECT_EQ(framesWith(0, seen), std::ssize(seen.frames));
}

TEST(MovingPaths, GiveWayToACrowdAndComeBackWhenItLeaves) {
    World world(kGpu);
    world.add(tracing(0, 8, 3));
    for (int i = 0; i < 15; ++i) world.add(tracing(2 + i / 450.0, 4, 3));
    world.run();
    const Seen seen = world.seen();
    for (const auto& [from, to, paths] : {std::tuple{1.0, 2.0, 4}, {2.3, 4.0, 0}, {6.0, 8.0, 4}}) {
        const Seen part = seen.between(from, to);
        EXPECT_EQ(framesWith(paths, part), std::ssize(part.frames)) << from;
        EXPECT_GE(part.framesPerSecond(from, to), 29) << from;
    }
}

TEST(MovingPaths, AreTriedAgainAfterARestIfOneFrameStalled) {
    Processor stalling = kGpu;
    stalling.stalls = {{1, 2000}};
    Habits habits = tracing(0, 4, 3);
    habits.drags.push_back(tracing(6, 8, 3).drags.front());
    const Seen later = seenAlone(habits, stalling).between(7, 8);
    EXPECT_EQ(framesWith(4, later), std::ssize(later.frames));
    EXPECT_GT(later.frames.size(), 0);
}

TEST(MovingPaths, AreNeverFollowedByTheImitationAtRest) {
    // This link makes the moving frames small, which a full-size imitation would otherwise follow.
    Habits habits = tracing(0, 3, 3);
    habits.links = {{0, kSlow}};
    const Seen seen = seenAlone(habits).between(2, 99);
    EXPECT_LT(seen.narrowest(), 1920);
    EXPECT_TRUE(seen.frames.back().final);
    for (const Shown& frame : seen.frames) EXPECT_TRUE(!frame.spec.quick || frame.spec.paths > 0) << frame.at;
}

}  // namespace
}  // namespace voxcast::simulation
