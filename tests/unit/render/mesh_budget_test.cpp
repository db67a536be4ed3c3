// Meshes under the memory budget: when they are read, and who keeps them.
#include <gmock/gmock.h>

#include "render/backend/gl/mesh_rasteriser.h"
#include "render/backend/make_backend.h"
#include "render/base/cancellation.h"
#include "render/casting/backdrops.h"
#include "render/picking/pick_task.h"
#include "watched_volume.h"

namespace voxcast::testing {
namespace {

using namespace std::chrono_literals;

VOXCAST_ON_BOTH_BACKENDS(MeshBudget);

/// Returns one triangle, padded with unused vertices to about 240 kB.
Mesh paddedTriangle() {
    Mesh mesh{.high = {8, 8, 0}, .positions = {{0, 0, 0}, {8, 0, 0}, {0, 8, 0}}, .indices = {0, 1, 2}};
    mesh.positions.resize(10'000);
    mesh.normals.assign(mesh.positions.size(), {0, 0, 1});
    return mesh;
}

constexpr std::size_t kRoomForOneMesh = 1 << 20;

/// A view of a mesh whose reads a test can count, hold up or make fail.
struct WatchedMesh {
    explicit WatchedMesh(const std::string& version, const VolumePtr& volume = WatchedVolume(8).volume) {
        const Mesh mesh = paddedTriangle();
        const auto read = [this] {
            ++reads;
            for (; !readable; std::this_thread::sleep_for(1ms)) stopIfUnwanted();
            if (changed) fail(ErrorKind::BadFile, "it has changed");
            return paddedTriangle();
        };
        file =
            std::make_shared<const MeshFile>(MeshFile{version, mesh.low, mesh.high, 1, mesh.bytes(), read});
        View wanted{.settings = {.size = {8, 8}, .samples = 1}};
        wanted.meshes = {{"mesh"}};
        view = resolved(wanted, {volume}, {{"mesh", file}});
    }

    std::future<Result<Frame>> startOn(Renderer& renderer, CancelFlag cancelled = nullptr,
                                       bool quick = false) const {
        FrameRequest request{view, FrameSpec::of(view->settings), account, std::move(cancelled)};
        request.spec.quick = quick;
        return startFrame(renderer, std::move(request));
    }

    MeshFilePtr file;
    std::shared_ptr<const ResolvedView> view;
    std::shared_ptr<Account> account = std::make_shared<Account>();
    mutable std::atomic<int> reads = 0;
    std::atomic<bool> readable = true;
    std::atomic<bool> changed = false;
};

TEST_P(MeshBudget, AnOfferedMeshIsNotReadAgainUntilItWasEvicted) {
    const WatchedMesh first("first");
    const WatchedMesh second("second");
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kRoomForOneMesh});
    small.offerMesh({first.file, paddedTriangle()});
    const EncodedImage picture = first.startOn(small).get().value().image;
    EXPECT_EQ(first.reads, 0);

    EXPECT_TRUE(second.startOn(small).get().ok());
    EXPECT_EQ(first.startOn(small).get().value().image, picture);
    EXPECT_EQ(first.reads, 1);
    EXPECT_EQ(second.reads, 1);
}

TEST_P(MeshBudget, AMeshThatManyWaitForIsReadOnceAndHoldsUpNobodyElse) {
    WatchedMesh slow("slow");
    const WatchedMesh other("other");
    Renderer renderer({.backend = GetParam(), .lanes = 1, .memory = 8 * kRoomForOneMesh});
    slow.readable = false;
    std::array waiting{slow.startOn(renderer), slow.startOn(renderer), slow.startOn(renderer)};
    EXPECT_TRUE(other.startOn(renderer).get().ok());
    slow.readable = true;
    for (auto& frame : waiting) EXPECT_TRUE(frame.get().ok());
    EXPECT_EQ(slow.reads, 1);
}

TEST_P(MeshBudget, AnOfferedMeshDoesNotEvictItsOwnVolume) {
    const std::array volumes{WatchedVolume(128), WatchedVolume(128)};
    const WatchedMesh mesh("mesh", volumes[0].volume);
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = 5 << 20});
    for (const WatchedVolume& each : volumes) EXPECT_EQ((Client{small, each.volume}.frame().level), 0);
    ASSERT_EQ(small.stats().evictions, 0);
    small.offerMesh({mesh.file, paddedTriangle()});
    EXPECT_EQ(mesh.startOn(small).get().value().level, 0);
    EXPECT_EQ(small.stats().evictions, 1);
    EXPECT_EQ(volumes[0].reads().size(), 1);
    EXPECT_EQ(mesh.reads, 0);
}

TEST_P(MeshBudget, MovingClientsWhoseMeshesFitBesideACoarserLevelDoNotThrash) {
    const WatchedVolume cube(128);
    const WatchedMesh first("first", cube.volume);
    const WatchedMesh second("second", cube.volume);
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = 3300 << 10});
    EXPECT_EQ(first.startOn(small).get().value().level, 0);
    EXPECT_EQ(second.startOn(small).get().value().level, 0);
    for (int round = 0; round < 20; ++round) {
        EXPECT_EQ(first.startOn(small, nullptr, true).get().value().level, 1);
        EXPECT_LE(second.startOn(small, nullptr, true).get().value().level, 1);
    }
    EXPECT_LE(first.reads + second.reads, 4);
}

TEST_P(MeshBudget, AReadStopsWhenItsClientLeavesAndGivesBackItsRoom) {
    WatchedMesh slow("slow");
    Renderer renderer({.backend = GetParam(), .lanes = 1, .memory = 8 * kRoomForOneMesh});
    slow.readable = false;
    const auto cancelled = std::make_shared<std::atomic<bool>>();
    auto left = slow.startOn(renderer, cancelled);
    EXPECT_TRUE(comesTrue([&] { return slow.reads == 1; }));
    *cancelled = true;
    EXPECT_FALSE(left.get().ok());
    EXPECT_TRUE(comesTrue([&] { return renderer.residentBytes() < slow.file->bytes; }));
    slow.readable = true;
    EXPECT_TRUE(slow.startOn(renderer).get().ok());
    EXPECT_EQ(slow.reads, 2);
}

TEST_P(MeshBudget, AMeshThatCannotBeReadAgainFailsItsFrameAndGivesBackItsRoom) {
    WatchedMesh broken("broken");
    broken.changed = true;
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kRoomForOneMesh});
    const Result<Frame> frame = broken.startOn(small).get();
    ASSERT_FALSE(frame.ok());
    EXPECT_EQ(frame.error().kind(), ErrorKind::BadFile);
    EXPECT_LT(small.residentBytes(), broken.file->bytes);
}

struct MockLane : Lane {
    using BufferPtr = std::unique_ptr<Buffer>;
    MOCK_METHOD(BufferPtr, allocate, (std::size_t), (override));
    MOCK_METHOD(BufferPtr, upload, (std::span<const std::byte>), (override));
    MOCK_METHOD(Builder&, builder, (), (override));
    MOCK_METHOD(const kernels::BackdropPixel*, drawMeshes, (const MeshPass&), (override));
    MOCK_METHOD(void, lightMeshes, (const kernels::Job&, const kernels::MeshColors&), (override));
    MOCK_METHOD(void, copy, (const void*, std::size_t, Buffer*), (override));
    MOCK_METHOD(void, download, (const Buffer&, std::span<std::byte>), (override));
    MOCK_METHOD(void, clear, (Buffer&, std::size_t), (override));
    MOCK_METHOD(void, castBricks, (const kernels::Job&, const kernels::BrickCast&, std::uint8_t*),
                (override));
    MOCK_METHOD(void, cast, (const kernels::Job&, std::uint8_t*), (override));
    MOCK_METHOD(void, develop, (const kernels::Job&, const kernels::Film&, std::uint8_t*), (override));
    MOCK_METHOD(void, wait, (), (override));
    MOCK_METHOD(void, readPixels, (std::span<std::uint8_t>), (override));
    MOCK_METHOD(EncodedImage, encodeJpeg, (const std::uint8_t*, int, int, int), (override));
    MOCK_METHOD(bool, encodesJpeg, (), (const, override));
    MOCK_METHOD(double, castMilliseconds, (), (const, override));

    void dropEvictedMeshes() noexcept override { ++*drops; }

    std::atomic<int>* drops = nullptr;
};

struct MockBackend : Backend {
    MOCK_METHOD(const BackendInfo&, info, (), (const, override));
    MOCK_METHOD(const BackendLimits&, limits, (), (const, override));
    MOCK_METHOD(std::unique_ptr<TextureBuilder>, startTexture, (glm::ivec3, kernels::TexelType), (override));
    MOCK_METHOD(std::unique_ptr<Uploader>, makeUploader, (), (override));
    MOCK_METHOD(std::unique_ptr<Lane>, makeLane, (), (override));
};

TEST(MeshLanes, RasteriseEachPlaceInAPixelOnceForAllBandsAndSamples) {
    const std::shared_ptr<Backend> backend = makeBackend({.backend = BackendChoice::Cpu});
    const auto real = backend->makeLane();
    for (const auto& [samples, passes] : {std::pair{1, 1}, {256, Backdrops::kPlaces}}) {
        ::testing::NiceMock<MockLane> lane;
        ON_CALL(lane, allocate).WillByDefault([&](std::size_t bytes) { return real->allocate(bytes); });
        EXPECT_CALL(lane, drawMeshes).Times(passes);
        ResourceCache cache(1 << 24);
        SumsPool pool(backend, cache);
        Backdrops backdrops({}, {}, false);
        backdrops.keepIn(pool, 64, false);
        kernels::Job job{.imageSize = {64, 64}};
        for (int turn = 0; turn < 4 * samples; ++turn) {
            job.rect = {0, turn % 4 * 16, 64, 16};
            job.samples = {turn / 4, 1, samples};
            backdrops.attachTo(job, lane);
        }
    }
}

TEST(MeshLanes, AreAllWokenToDropTheirCopies) {
    std::atomic<int> drops = 0;
    ::testing::NiceMock<MockBackend> backend;
    ON_CALL(backend, makeLane).WillByDefault([&] {
        auto lane = std::make_unique<::testing::NiceMock<MockLane>>();
        lane->drops = &drops;
        return lane;
    });
    Scheduler scheduler(backend, 8);
    for (int round = 1; round <= 20; ++round) {
        scheduler.tidyLanes();
        ASSERT_TRUE(comesTrue([&] { return drops == 2 * round; })) << drops;
    }
}

TEST(MeshLanes, GiveUpOnAPassThatTakesTooLongAndRecover) {
    requireBackend(BackendChoice::Cuda);
    if (IsSkipped() || HasFailure()) return;
    const auto backend = makeBackend({.backend = BackendChoice::Cuda});
    const auto lane = backend->makeLane();
    // Each of the 500 triangles covers the whole picture.
    Mesh pile{.high = {90, 90, 0}, .positions = {{0, 0, 0}, {90, 0, 0}, {0, 90, 0}}, .normals = {{}, {}, {}}};
    for (std::uint32_t corner = 0; corner < 3 * 500; ++corner) pile.indices.push_back(corner % 3);
    MeshPass pass{
        .draws = {{std::make_shared<Mesh>(pile)}},
        .camera = {.position = {9, 9, 9}, .forward = {0, 0, -1}, .right = {0.5, 0, 0}, .up = {0, 0.5, 0}},
        .imageSize = {1500, 1500},
        .rect = {0, 0, 1500, 1500},
        .patience = 0s};
    EXPECT_THAT([&] { lane->drawMeshes(pass); },
                ::testing::ThrowsMessage<Error>(::testing::HasSubstr("limit of 0 s")));
    EXPECT_NE(lane->allocate(64), nullptr);
    pass.patience = kLongestMeshPass;
    EXPECT_TRUE(comesTrue([&] { return attempt([&] { return lane->drawMeshes(pass); }).ok(); }));
}

TEST(MeshPicks, KeepToTheLanesWhoseCopiesTheBudgetCounts) {
    ResourceCache cache(0);
    MockBackend backend;
    const BackendLimits limits;
    BrickLoader bricks(backend, 0, {});
    EXPECT_EQ(
        makePickTask({.meshes = {std::make_shared<Mesh>()}}, {}, {limits, cache, bricks}, nullptr, nullptr)
            ->kind(),
        WorkKind::Long);
    EXPECT_EQ(makePickTask({}, {}, {limits, cache, bricks}, nullptr, nullptr)->kind(), WorkKind::Short);
}

}  // namespace
}  // namespace voxcast::testing
