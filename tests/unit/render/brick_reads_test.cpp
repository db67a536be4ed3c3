// Bricks whose reads fail, hang, are slow or take much memory.
#include <gmock/gmock.h>

#include <semaphore>

#include "brick_scenes.h"
#include "render/base/cancellation.h"

namespace voxcast::testing {
namespace {

using ::testing::ContainsRegex;

VOXCAST_ON_BOTH_BACKENDS(BrickReads);

TEST_P(BrickReads, AChunkThatFailsOrHangsIsNamedAndTriedAgain) {
    const StoredVolume balls(ballsOfCube(), {48, 48, 48});
    Renderer small(
        {.backend = GetParam(), .lanes = 1, .memory = kSmallBudget, .slowestBrick = std::chrono::seconds(1)});
    const Client client{small, balls.volume, viewOfBalls({18, 18, 72}, 16)};
    // Only the chunks from z = 96 on are bad, and the error may name any brick that reaches into them.
    const auto isBad = [](const VoxelBox& box) { return box.origin[2] + box.size[2] > 96; };
    const std::string named = "voxels [0-9]+-[0-9]+, [0-9]+-[0-9]+, [0-9]+-(97|1[0-4][0-9]) of level 0 of '" +
                              balls.volume->id + "'";
    balls.setDisk([&](const VoxelBox& box) {
        if (isBad(box)) fail(ErrorKind::BadFile, "chunk 2/0/0 is corrupt");
    });
    EXPECT_THAT(client.start().get().error().what(), ContainsRegex(named + ": chunk 2/0/0 is corrupt"));
    EXPECT_TRUE(client.frame(true).provisional);

    std::atomic<int> hanging = 0;
    balls.setDisk([&](const VoxelBox& box) {
        if (!isBad(box)) return;
        ++hanging;
        const std::shared_ptr<void> ended(nullptr, [&](void*) { --hanging; });
        for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) stopIfUnwanted();
    });
    EXPECT_THAT(client.start().get().error().what(), ContainsRegex(named + " has passed the limit of 1 s"));
    EXPECT_TRUE(comesTrue([&] { return hanging == 0; }));

    const auto cancelled = std::make_shared<std::atomic<bool>>();
    auto leaving = client.start(false, cancelled);
    ASSERT_TRUE(comesTrue([&] { return hanging > 0; }));
    *cancelled = true;
    EXPECT_EQ(leaving.get().error().kind(), ErrorKind::Cancelled);
    balls.setDisk({});
    EXPECT_TRUE(comesTrue([&] { return hanging == 0; }));
    EXPECT_GT(psnr(pictureOf(client.frame()), draw(client.view, balls.volume)), 50);
}

TEST_P(BrickReads, ASlowBrickIsWaitedForWhileOthersArrive) {
    // Without chunks, each brick is a read of its own.
    const StoredVolume balls(ballsOfCube(), {1, 1, 1});
    Renderer small(
        {.backend = GetParam(), .lanes = 1, .memory = kSmallBudget, .slowestBrick = std::chrono::seconds(1)});
    std::atomic<int> reads = 0;
    std::mutex link;
    balls.setDisk([&](const VoxelBox& /*box*/) {
        constexpr std::chrono::milliseconds kEach(100);
        const int number = reads++;
        if (number == 0) std::this_thread::sleep_for(15 * kEach);
        if (number == 0 || number > 15) return;
        const std::lock_guard lock(link);
        std::this_thread::sleep_for(kEach);
    });
    const Client client{small, balls.volume, viewOfBalls({54, 54, 72})};
    EXPECT_GT(psnr(pictureOf(client.frame()), draw(client.view, balls.volume)), 50);
    EXPECT_GT(reads, 15);
}

TEST_P(BrickReads, FewHugeChunksAreDecodedAtOnce) {
    // The chunks have 512 MiB, and even their part within the volume is too large to keep.
    const StoredVolume ramp(
        *makeVolume({264, 264, 264}, ScalarType::UInt8, [](glm::dvec3 at) { return at.x / 2; }),
        {1024, 1024, 512});
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    std::counting_semaphore room(2);
    ramp.setDisk([&](const VoxelBox& /*box*/) {
        if (!room.try_acquire()) fail(ErrorKind::BadFile, "a third chunk is being decoded");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        room.release();
    });
    const Client client{small, ramp.volume, viewOfBalls({230, 132, 132}, 24)};
    EXPECT_GT(psnr(pictureOf(client.frame()), draw(client.view, ramp.volume)), 45);
    EXPECT_GT(small.stats().bricksRead, 8);
}

}  // namespace
}  // namespace voxcast::testing
