// Meshes under the memory budget: when they are read, and who keeps them.
#include "render/pick_task.h"
#include "watched_volume.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(MeshBudget);

/// One triangle among unused corners, so that it has about 240 kB.
Mesh paddedTriangle() {
    Mesh mesh{.high = {8, 8, 0}, .positions = {{0, 0, 0}, {8, 0, 0}, {0, 8, 0}}, .indices = {0, 1, 2}};
    mesh.positions.resize(10'000);
    mesh.normals.assign(mesh.positions.size(), {0, 0, 1});
    return mesh;
}

constexpr std::size_t kRoomForOneMesh = 1 << 20;

struct WatchedMesh {
    explicit WatchedMesh(const std::string& version) {
        const Mesh mesh = paddedTriangle();
        const auto read = [this] {
            ++reads;
            readable.wait(false);
            if (changed) fail(ErrorKind::BadFile, "it has changed");
            return paddedTriangle();
        };
        file = std::make_shared<const MeshFile>(MeshFile{version, mesh.low, mesh.high, mesh.bytes(), read});
        View wanted{.settings = {.size = {8, 8}, .samples = 1}};
        wanted.meshes = {{"mesh"}};
        view = resolved(wanted, {makeVolume({8, 8, 8}, ScalarType::UInt8, [](glm::dvec3) { return 0; })},
                        {{"mesh", file}});
    }

    std::future<Result<Frame>> startOn(Renderer& renderer) const {
        return startFrame(renderer, {view, FrameSpec::of(view->settings)});
    }

    MeshFilePtr file;
    std::shared_ptr<const ResolvedView> view;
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
    slow.readable.notify_all();
    for (auto& frame : waiting) EXPECT_TRUE(frame.get().ok());
    EXPECT_EQ(slow.reads, 1);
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

TEST(MeshPicks, KeepToTheLanesWhoseCopiesTheBudgetCounts) {
    ResourceCache cache(0);
    EXPECT_EQ(makePickTask({.meshes = {std::make_shared<Mesh>()}}, {}, cache, nullptr)->kind(),
              WorkKind::Long);
    EXPECT_EQ(makePickTask({}, {}, cache, nullptr)->kind(), WorkKind::Short);
}

}  // namespace
}  // namespace voxcast::testing
