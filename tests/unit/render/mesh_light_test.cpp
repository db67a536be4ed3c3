// Meshes among cuts and shadows, against geometry and Beer's law.
#include "render/image/encode/encode.h"
#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(MeshLight);

TEST_P(MeshLight, CropsAndPlanesCutMeshesTheirOutlinesAndTheirPicks) {
    // The sheet slopes through the slice's plane along the row between pixels 7 and 8.
    const MeshesById meshes{{"sheet", sheetMesh({3.5, 3.5, 9.5}, {20, 0, 0}, {0, 4, 4})}};
    for (const Mode mode : {Mode::Composite, Mode::Mip, Mode::Slice}) {
        View view = blockView(kWhite, 0);
        view.settings.mode = mode;
        view.layers->clear();
        view.meshes = {{"sheet", kGreen}};
        view.cuts.crop = CropBox{{-1.5, -99, -99}, {99, 99, 99}};
        view.cuts.clip = {{{6.5, 0, 0}, {-1, 0, 0}}};
        const Image image = testing::draw(renderer(), view, {uniformBlock()}, meshes);
        for (const int x : {0, 1, 3, 10, 12, 15}) {
            const bool kept = x >= 3 && x <= 10;
            expectColor(image, x, 8, kept ? kGreen : glm::dvec3(0));
            if (mode == Mode::Composite) {
                EXPECT_EQ(pick(renderer(), resolved(view, {uniformBlock()}, meshes), x, 8).has_value(), kept);
            }
        }
    }
}

/// Looks down from z = 12, with one pixel a unit along x and the light straight above.
View belowTheCanopy(Lighting lighting) {
    View view = viewAlongZ({31.5, 31.5, 0}, 1, 1);
    view.settings.size = {64, 1};
    view.settings.lighting = lighting;
    view.settings.samples = lighting == Lighting::Cinematic ? 16 : 1;
    view.camera.position->z = 12;
    view.opacityDistance = 1;
    view.light = {.direction = glm::dvec3(0, 0, 1),
                  .angle = 1,
                  .key = glm::dvec3(0.4),
                  .ambient = glm::dvec3(0),
                  .specular = 0,
                  .bounces = 1};
    return view;
}

glm::dvec3 shownAs(Lighting lighting, double light) {
    return glm::dvec3(lighting == Lighting::Cinematic ? toDisplay(light) : light);
}

TEST_P(MeshLight, ATranslucentMeshOutsideTheVolumeShadesItUnlessItIsCutAway) {
    const VolumePtr floor =
        makeVolume({64, 64, 10}, ScalarType::UInt8, [](glm::dvec3 at) { return at.z < 6 ? 100 : 0; });
    const MeshesById meshes{{"roof", sheetMesh({48, 31.5, 20}, {16, 0, 0}, {0, 900, 0})}};
    for (const Lighting lighting : {Lighting::Shadows, Lighting::Cinematic}) {
        View view = belowTheCanopy(lighting);
        view.layers = {{layerOf(kWhite, {{50, 0}, {50, 1}})}};
        view.meshes = {{"roof", kWhite, 0.6}};
        const Image image = testing::draw(renderer(), view, {floor}, meshes);
        expectColor(image, 10, 0, shownAs(lighting, 0.4), 3);
        expectColor(image, 48, 0, shownAs(lighting, 0.4 * (1 - 0.6)), 4);
        view.cuts.clip = {{{0, 0, 15}, {0, 0, -1}}};
        expectColor(testing::draw(renderer(), view, {floor}, meshes), 48, 0, shownAs(lighting, 0.4), 3);
    }
}

TEST_P(MeshLight, AMeshFollowsLambertsLawInTheOpenAndBeersInTheVolumesShadow) {
    const VolumePtr roof = makeVolume({64, 64, 32}, ScalarType::UInt8, [](glm::dvec3 at) {
        return at.x > 31 && at.z >= 20 && at.z < 24 ? 100 : 0;
    });
    const MeshesById meshes{{"floor", sheetMesh({31.5, 31.5, 2}, {32, 0, 0}, {0, 8, 6})}};
    for (const Lighting lighting : {Lighting::Shadows, Lighting::Cinematic}) {
        View view = belowTheCanopy(lighting);
        view.layers = {{layerOf(kWhite, {{50, 0}, {50, 0.2}})}};
        view.layers->front().interpolation = Interpolation::Nearest;
        view.meshes = {{"floor", {1, 0, 1}}};
        const Image image = testing::draw(renderer(), view, {roof}, meshes);
        const double lit = 0.4 * 0.8;
        expectColor(image, 10, 0, shownAs(lighting, lit) * glm::dvec3(1, 0, 1), 3);
        expectColor(image, 48, 0, shownAs(lighting, lit * std::pow(0.8, 4)) * glm::dvec3(1, 0, 1), 3);
    }
}

TEST_P(MeshLight, ThePictureIsTheSameWithoutRoomToKeepTheMeshes) {
    const MeshesById meshes{{"near", sheetMesh({3, 3, 15}, {5, 1, 1}, {-1, 4, 0})},
                            {"far", sheetMesh({4, 4, 5}, {6, -2, 0}, {2, 5, 2})}};
    View view = blockView(kRed, 0.05);
    view.settings.size = {96, 96};
    view.settings.lighting = Lighting::Shadows;
    view.meshes = {{"near", kGreen, 0.5}, {"far", kBlue}};
    const VolumePtr block = uniformBlock();
    Renderer tight({.backend = GetParam(), .lanes = 1, .memory = 1 << 20});
    for (const int samples : {1, 12}) {
        view.settings.samples = samples;
        FrameRequest request{resolved(view, {block}, meshes), FrameSpec::of(view.settings)};
        // Steps that seem so slow cut a frame of one sample into tiles.
        for (auto& mode : request.account->stepTimes) {
            for (StepTime& time : mode) time.expected = 1;
        }
        EXPECT_GT(psnr(decodePng(renderAndWait(renderer(), request).image),
                       testing::draw(tight, view, {block}, meshes)),
                  60);
    }
}

}  // namespace
}  // namespace voxcast::testing
