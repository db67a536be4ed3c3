// Volumes in bricks: mixed levels, pictures that sharpen, and a pool that many share.
#include <gmock/gmock.h>

#include "brick_scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Bricks);

/// A pyramid in which each level has one value, so that a picture tells which levels it was drawn from. If it
/// `isNoisy`, level 0 holds noise instead.
VolumePtr pyramidOfLevels(std::int64_t side, bool isNoisy = false) {
    struct Reader final : VolumeReader {
        [[nodiscard]] const VolumeHeader& header() const override { return described; }
        void read(const Region& region, const PlaneSink& sink) const override {
            const auto& [origin, size] = region.box;
            std::vector plane(size[0] * size[1], std::byte(20 + 20 * region.level));
            std::mt19937 noise(origin[0] + origin[1] + origin[2]);
            for (std::int64_t z = 0; z < size[2]; ++z) {
                if (isNoisy && region.level == 0)
                    std::ranges::generate(plane, [&] { return static_cast<std::byte>(noise()); });
                sink({z, 1, plane});
            }
        }
        [[nodiscard]] bool storesNothingOf(const Region& /*region*/) const override { return !isNoisy; }

        VolumeHeader described{.format = "test"};
        bool isNoisy = false;
    };
    auto reader = std::make_unique<Reader>();
    reader->isNoisy = isNoisy;
    for (int level = 0; side >> level >= 32; ++level) {
        const std::int64_t own = side >> level;
        Level grid = makeHeader({own, own, own}, ScalarType::UInt8, glm::dvec3(1 << level)).levels[0];
        grid.indexToWorld[3] = {glm::dvec3(((1 << level) - 1) / 2.0), 1};
        reader->described.levels.push_back(grid);
    }
    const std::string id = "levels of " + std::to_string(side);
    return std::make_shared<Volume>(Volume{id, id, std::move(reader)});
}

TEST_P(Bricks, EachDepthTakesTheCoarsestLevelWhoseVoxelIsAtMostAPixel) {
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    const VolumePtr pyramid = pyramidOfLevels(1 << 17);
    // At 90 degrees over 64 rows, a pixel at depth d is d / 32 wide.
    View view = viewAlongZ(glm::dvec3(70000), 1, 64);
    view.camera = {glm::dvec3(70000), glm::dvec3(70000, 70000, 0), glm::dvec3(0, 1, 0), 90};
    view.settings.mode = Mode::Slice;
    view.layers = {
        {{.look = {.window = Interval{0, 255}, .color = ColorCurve{{{0, glm::dvec3(0)}, {255, kWhite}}}}}}};
    for (const auto& [depth, level] :
         {std::pair(10.0, 0), {63.0, 0}, {65.0, 1}, {127.0, 1}, {1025.0, 5}, {9000.0, 8}}) {
        view.camera.target->z = 70000 - depth;
        const Frame frame = renderAndWait(small, {resolved(view, {pyramid}), FrameSpec::of(view.settings)});
        EXPECT_EQ(frame.level, level) << depth;
        EXPECT_EQ(pictureOf(frame).pixel(32, 32)[0], 20 + 20 * level) << depth;
    }

    // One ray meets them all. Its only sample changes level a twentieth later than a slice does.
    view.settings.mode = Mode::Average;
    view.cuts.clip = {{{0, 0, 70000 - 1000}, {0, 0, 1}}};
    const double mean = (67.2 * 20 + 67.2 * 40 + 134.4 * 60 + 268.8 * 80 + (1000 - 537.6) * 100) / 1000;
    const Image average = testing::draw(small, view, {pyramid});
    EXPECT_NEAR(average.pixel(32, 32)[0], mean, 1);
    EXPECT_NEAR(average.pixel(3, 60)[0], mean, 1);
    // The file stores nothing, so a few reads tell of whole groups of bricks.
    EXPECT_LT(small.stats().bricksRead, 200);
}

TEST_P(Bricks, OpacityGoesByLengthThroughEveryLevel) {
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    View view = viewAlongZ(glm::dvec3(2000), 1, 65);
    view.camera = {glm::dvec3(2000), glm::dvec3(2000, 2000, 0), glm::dvec3(0, 1, 0), 90};
    view.opacityDistance = 1000;
    view.layers = {{layerOf(kWhite, {{0, 0.5}})}};
    expectColor(testing::draw(small, view, {pyramidOfLevels(4096)}), 32, 32, kWhite * absorbed(0.5, 2.0005));
}

TEST_P(Bricks, MixedLevelsShowNoSeam) {
    const StoredVolume balls(ballsOfCube());
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    View view = viewOfBalls();
    // Level 1 begins at a depth of 96, which is in the middle of the cube.
    view.settings.size = {96, 96};
    view.settings.samples = 4;
    view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(0)}, {255, kWhite}}};
    view.camera = {glm::dvec3(20, 30, 170), glm::dvec3(72), glm::dvec3(0, 1, 0), 90};
    for (const Mode mode : {Mode::Composite, Mode::Isosurface, Mode::Mip}) {
        view.settings.mode = mode;
        view.level.reset();
        const Image mixed = testing::draw(small, view, {balls.volume});
        view.level = 0;
        const Image fine = draw(view, balls.volume);
        view.level = 1;
        EXPECT_GT(psnr(mixed, fine), psnr(draw(view, balls.volume), fine) + 2) << static_cast<int>(mode);
        EXPECT_GT(psnr(mixed, fine), 36) << static_cast<int>(mode);
        EXPECT_LT(psnr(mixed, fine), kIdentical);
    }
}

TEST_P(Bricks, ShadowsPathsAndPicksAgreeWithOneTexture) {
    const StoredVolume balls(ballsOfCube());
    Renderer small({.backend = GetParam(), .lanes = 2, .memory = 3 << 20});
    View view = viewOfBalls({54, 54, 126});
    view.cuts.crop = {{30, 30, 100}, {80, 80, 144}};
    view.settings.size = {24, 24};
    view.settings.samples = 24;
    view.level = 0;
    for (const Mode mode : {Mode::Composite, Mode::Isosurface}) {
        view.settings.mode = mode;
        view.settings.lighting = Lighting::Cinematic;
        EXPECT_GT(psnr(testing::draw(small, view, {balls.volume}), draw(view, balls.volume)), 40);
        // These shadows come from a coarser level.
        view.settings.lighting = Lighting::Shadows;
        EXPECT_GT(psnr(testing::draw(small, view, {balls.volume}), draw(view, balls.volume)), 30);
        const auto picked = pick(small, resolved(view, {balls.volume}), 14, 11);
        EXPECT_LT(
            glm::distance(picked.value(), pick(renderer(), resolved(view, {balls.volume}), 14, 11).value()),
            0.01);
    }
}

TEST_P(Bricks, AMovingFrameNeverWaitsAndSharpensUnderADrag) {
    const StoredVolume balls(ballsOfCube());
    std::promise<void> opened;
    balls.setDisk([gate = opened.get_future().share()](const VoxelBox& /*box*/) { gate.wait(); });
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    const Client client{small, balls.volume, viewOfBalls({54, 54, 72}, 24)};
    const Frame first = client.frame(true);
    FrameRequest resting{resolved(client.view, {balls.volume}), FrameSpec::of(client.view.settings)};
    resting.spec.quick = resting.spec.resting = true;
    resting.spec.sharpeningMilliseconds = 10;
    const Frame impatient = renderAndWait(small, resting);
    opened.set_value();

    const Image sharp = draw(client.view, balls.volume);
    for (const Frame& frame : {first, impatient}) {
        EXPECT_EQ(std::pair(frame.level, frame.provisional), std::pair(1, true));
        EXPECT_GT(psnr(pictureOf(frame), sharp), 28);
    }
    EXPECT_TRUE(comesTrue([&] { return !client.frame(true).provisional; }));
    const Frame last = client.frame(true);
    EXPECT_EQ(last.level, 0);
    EXPECT_GT(psnr(pictureOf(last), sharp), 50);
    EXPECT_FALSE(renderAndWait(small, resting).provisional);
}

TEST_P(Bricks, AFinishedPictureIsTheSameWhoeverElseIsThere) {
    const StoredVolume balls(ballsOfCube());
    const StoredVolume floats(
        *makeVolume({90, 90, 90}, ScalarType::Float32, [](glm::dvec3 at) { return at.x + at.y; }));
    std::vector<View> views(4, viewOfBalls(glm::dvec3(72), 144));
    views[1].settings.mode = Mode::Average;
    views[2].settings = {
        .size = {16, 16}, .lighting = Lighting::Cinematic, .samples = 3, .format = ImageFormat::Png};
    views[2].light.bounces = 1;
    views[3].layers->push_back({.volume = floats.volume->id, .look = layerOf(kRed, {{0, 0.01}}).look});
    std::vector<FrameRequest> requests;
    std::vector<Image> alone;
    for (View& view : views) {
        view.level = 0;
        requests.push_back({resolved(view, {balls.volume, floats.volume}), FrameSpec::of(view.settings)});
        Renderer own({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
        alone.push_back(pictureOf(renderAndWait(own, requests.back())));
    }

    Renderer shared({.backend = GetParam(), .lanes = 3, .memory = kSmallBudget});
    std::vector<std::future<Result<Frame>>> frames;
    frames.reserve(requests.size());
    for (const FrameRequest& request : requests) frames.push_back(startFrame(shared, request));
    Client mover{shared, balls.volume};
    for (std::size_t i = 0, step = 0; i < frames.size(); ++i) {
        while (frames[i].wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
            mover.view = viewOfBalls(glm::dvec3(static_cast<double>(++step * 7 % 144)), 20);
            static_cast<void>(mover.frame(true));
            EXPECT_LE(shared.residentBytes(), kSmallBudget);
        }
        EXPECT_EQ(psnr(pictureOf(frames[i].get().value()), alone[i]), kIdentical) << i;
    }
}

TEST_P(Bricks, APictureIsTheSameFromAnySlotOfAnAtlas) {
    // This budget gives the deepest atlases, in which a coordinate has the fewest digits to spare.
    const BackendOptions options{.backend = GetParam(), .lanes = 1, .memory = std::size_t{2} << 30U};
    const VolumePtr noise = pyramidOfLevels(4096, true);
    const auto viewFrom = [](double corner, double side) {
        View view = viewAlongZ(glm::dvec3(corner + side / 2), side, 96);
        view.camera.position = *view.camera.target + glm::dvec3(170, 230, 410);
        view.cuts.crop = {glm::dvec3(corner), glm::dvec3(corner + side)};
        view.level = 0;
        view.settings.mode = Mode::Average;
        view.layers = {
            {{.look = {.window = Interval{120, 136}, .color = ColorCurve{{{120, {}}, {136, kWhite}}}}}}};
        return view;
    };
    Renderer empty(options);
    Renderer crowded(options);
    static_cast<void>(testing::draw(crowded, viewFrom(605, 170), {noise}));
    View view = viewFrom(35, 50);
    view.settings.lighting = Lighting::Phong;
    for (const Interpolation interpolation : {Interpolation::Linear, Interpolation::Cubic}) {
        view.layers->front().interpolation = interpolation;
        for (const Mode mode : {Mode::Average, Mode::Composite}) {
            view.settings.mode = mode;
            const Image picture = testing::draw(empty, view, {noise});
            EXPECT_EQ(psnr(testing::draw(crowded, view, {noise}), picture), kIdentical)
                << static_cast<int>(mode) << " " << static_cast<int>(interpolation);
        }
    }
}

/// Three clients draw in turn, until some rounds in a row have been coarse and yet have read nothing.
void expectNoThrashing(BackendChoice backend, std::chrono::milliseconds pause, int rounds) {
    const StoredVolume balls(ballsOfCube());
    Renderer small({.backend = backend, .lanes = 2, .memory = kSmallBudget});
    std::vector<Client> clients;
    for (const double place : {24, 72, 120}) {
        Client& client = clients.emplace_back(Client{small, balls.volume, viewOfBalls({place, place, 72})});
        client.view.settings = {.size = {96, 96}, .mode = Mode::Average};
    }
    std::uint64_t read = 0;
    int quietRounds = 0;
    ASSERT_TRUE(comesTrue([&] {
        const auto coarse = std::ranges::count_if(clients, [&](const Client& one) {
            std::this_thread::sleep_for(pause);
            return one.frame(true).provisional;
        });
        const bool quiet = std::exchange(read, small.stats().bricksRead) == small.stats().bricksRead;
        quietRounds = quiet && coarse > 0 ? quietRounds + 1 : 0;
        return quietRounds == rounds;
    }));
    EXPECT_GT(read, 100);
}

TEST_P(Bricks, MovingClientsWhoWantMoreThanThePoolStayCoarserAndDoNotThrash) {
    expectNoThrashing(GetParam(), {}, 20);
}

TEST_P(Bricks, MovingClientsWithFewFramesASecondDoNotThrash) {
    expectNoThrashing(GetParam(), std::chrono::milliseconds(300), 3);
}

TEST_P(Bricks, WhatALookHidesTakesNoRoomUntilAnotherShowsIt) {
    const StoredVolume ripples(*makeVolume({144, 144, 144}, ScalarType::UInt8, [](glm::dvec3 at) {
        return at.z < 8 ? 200 : 30 + 20 * std::sin(at.x / 3) * std::sin(at.y / 5);
    }));
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    Client client{small, ripples.volume, viewOfBalls(glm::dvec3(72), 96)};
    client.view.level = 0;
    const auto expectAsWhole = [&] {
        EXPECT_GT(psnr(pictureOf(client.frame()), draw(client.view, ripples.volume)), 50);
    };
    // These rays pass 8 by 8 by 12 bricks, whose texels would take 3 MiB.
    expectAsWhole();
    EXPECT_EQ(small.stats().bricksRead, 768);
    expectAsWhole();
    EXPECT_EQ(small.stats().bricksRead, 768);
    client.view.layers->front().look.opacity = OpacityCurve{{{35, 0}, {50, 0.02}}};
    expectAsWhole();
    client.view.settings.mode = Mode::MinIp;
    client.view.layers->front().look.color = ColorCurve{{{0, glm::dvec3(0)}, {50, kWhite}}};
    expectAsWhole();
}

TEST_P(Bricks, ThePoolMakesWayForAVolumeThatFits) {
    const StoredVolume balls(ballsOfCube());
    const WatchedVolume fitting(112);
    Renderer small({.backend = GetParam(), .lanes = 1, .memory = kSmallBudget});
    const Client close{small, balls.volume, viewOfBalls()};
    const Image before = pictureOf(close.frame());
    EXPECT_EQ((Client{small, fitting.volume}.frame().level), 0);
    EXPECT_EQ(psnr(pictureOf(close.frame()), before), kIdentical);
}

TEST_P(Bricks, TimePointsBodiesAndMeshesAreAsInOneTexture) {
    VolumeHeader header = makeHeader({112, 112, 112}, ScalarType::Int16);
    header.timepoints = 2;
    // A body lies on a table.
    const VolumePtr scan = makeVolume(header, [](glm::dvec3 at) {
        const double inBody = std::clamp(30 - glm::distance(glm::dvec2(at), {56, 56}), 0.0, 1.0);
        return at.y > 96 && at.y < 99 ? 200 : -500 + inBody * (520 + at.z);
    });
    const MeshesById meshes{{"sheet", sheetMesh({56, 56, 56}, {50, 0, 9}, {0, 10, 0})}};
    Renderer small({.backend = GetParam(), .lanes = 2, .memory = kSmallBudget});
    View view = viewAlongZ(glm::dvec3(56), 112, 32);
    view.level = 0;
    view.layers = {{layerOf(kWhite, {{-100, 0}, {300, 0.02}})}};
    std::vector<Image> pictures;
    for (int round = 0; round < 4; ++round) {
        view.settings.time = round > 0 ? 1 : 0;
        if (round == 2) view.layers->front().mask = {.body = true, .invert = true};
        if (round == 3) view.meshes = {{.mesh = "sheet"}};
        pictures.push_back(testing::draw(small, view, {scan}, meshes));
        EXPECT_GT(psnr(pictures[round], testing::draw(renderer(), view, {scan}, meshes)), 50) << round;
        EXPECT_LT(round > 0 ? psnr(pictures[round], pictures[round - 1]) : 0, 40) << round;
    }
}

}  // namespace
}  // namespace voxcast::testing
