// The denoiser, against closed forms and against pictures with many samples.
#include <cstring>

#include "render/image/encode/encode.h"
#include "scenes.h"

namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Denoising);

/// Fog with a dented ball inside, whose hollows shade and light each other.
VolumePtr dentedBall() {
    return makeVolume({32, 32, 32}, ScalarType::Float32, [](glm::dvec3 at) {
        return 14 - glm::distance(at, glm::dvec3(15.5)) + 4 * std::sin(at.x / 2) * std::sin(at.y / 2);
    });
}

View tracedView(glm::dvec3 target, double height, int side, int samples) {
    View view = viewAlongZ(target, height, side);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = samples;
    view.opacityDistance = 1;
    return view;
}

View dentedView(int samples, bool denoise) {
    View view = tracedView(glm::dvec3(15.5), 36, 48, samples);
    view.settings.denoise = denoise;
    view.layers = {{layerOf({0.9, 0.7, 0.5}, {{-2, 0}, {0, 0.03}, {2, 0.03}, {5, 0.6}})}};
    view.layers->front().look.isovalue = 3;
    return view;
}

TEST_P(Denoising, BringsFewSamplesCloserToManyAndLeavesManyAlone) {
    const VolumePtr volume = dentedBall();
    for (const Mode mode : {Mode::Composite, Mode::Isosurface}) {
        const auto drawn = [&](int samples, bool denoise) {
            View view = dentedView(samples, denoise);
            view.settings.mode = mode;
            return draw(view, volume);
        };
        const Image converged = drawn(256, false);
        EXPECT_EQ(psnr(drawn(256, true), converged), kIdentical);
        for (const auto& [samples, gain] : {std::pair{1, 3.0}, {4, 3.0}, {16, 1.5}})
            EXPECT_GT(psnr(drawn(samples, true), converged), psnr(drawn(samples, false), converged) + gain)
                << samples;
    }
}

TEST_P(Denoising, AQuickFrameWithPathsIsThePictureOfThatManySamples) {
    const VolumePtr volume = dentedBall();
    FrameRequest request{.view = resolved(dentedView(256, true), {volume})};
    request.spec = FrameSpec::of(request.view->settings);
    request.spec.quick = true;
    request.spec.paths = 2;
    const Frame frame = renderAndWait(renderer(), request);
    EXPECT_EQ(frame.samples, 2);
    EXPECT_EQ(psnr(decodePng(frame.image), draw(dentedView(2, true), volume)), kIdentical);
}

TEST_P(Denoising, TwoSamplesOfAMattSphereFollowLambertsLaw) {
    View view = tracedView(kCentre, 24, 48, 2);
    const glm::dvec3 light = glm::normalize(glm::dvec3(1, 1, 2));
    view.light = {
        .direction = light, .angle = 10, .key = glm::dvec3(0.6), .ambient = glm::dvec3(0.1), .specular = 0};
    view.layers = {{layerOf(kWhite * toDisplay(0.5), {{kRadius, 1}, {kRadius, 0}})}};
    const Image image = draw(view, distanceField());
    for (int i = 0; i < 48 * 48; i += 7) {
        glm::dvec3 normal = (pointOf(view, i % 48, i / 48) - kCentre) / kRadius;
        normal.z = std::sqrt(1 - glm::dot(normal, normal));
        if (glm::dot(normal, light) > 0.3)
            expectColor(image, i % 48, i / 48,
                        kWhite * toDisplay(0.5 * (0.1 + 0.6 * glm::dot(normal, light))), 4);
    }
}

TEST_P(Denoising, OpacityIsBeersLawAndNothingSpillsOverTheSilhouette) {
    View view = blockView(glm::dvec3(0), 0.05);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = 2;
    view.settings.background = glm::dvec4(1);
    view.light.specular = 0;
    const Image image = draw(view, uniformBlock());
    for (int i = 0; i < 16 * 16; ++i) {
        const glm::ivec2 at(i % 16, i / 16);
        const bool inside = std::min(at.x, at.y) >= 4 && std::max(at.x, at.y) < 12;
        expectColor(image, at.x, at.y, kWhite * (inside ? 1 - absorbed(0.05, 20) : 1), inside ? 2 : 0);
    }
}

TEST_P(Denoising, AHardShadowOnAFlatFloorStaysSharp) {
    // No guide shows the shadow, whose edge lies at x = 15.5.
    const VolumePtr roofed = makeVolume({32, 32, 24}, ScalarType::UInt8, [](glm::dvec3 at) {
        return at.z < 4 || (at.x > 15 && at.z >= 20) ? 100 : 0;
    });
    View view = tracedView({15.5, 15.5, 0}, 24, 24, 8);
    view.camera.position->z = 12;
    view.layers = {{layerOf(kWhite, {{50, 0}, {50, 1}})}};
    view.light = {.direction = glm::dvec3(0, 0, 1),
                  .angle = 0,
                  .key = glm::dvec3(0.4),
                  .ambient = glm::dvec3(0),
                  .specular = 0,
                  .bounces = 1};
    const Image image = draw(view, roofed);
    expectColor(image, 9, 12, kWhite * toDisplay(0.4), 3);
    expectColor(image, 14, 12, glm::dvec3(0), 8);
}

TEST_P(Denoising, TilesStripsAndARollingFilmGiveTheSamePicture) {
    // The picture is so wide that it has four tiles, and the ball reaches through all of them.
    const VolumePtr volume = dentedBall();
    View view = dentedView(2, true);
    view.settings.size = {8192, 120};
    const auto request = [&] { return FrameRequest{resolved(view, {volume}), FrameSpec::of(view.settings)}; };
    Renderer tight({.backend = GetParam(), .lanes = 1, .memory = 4 << 20});
    Renderer ample({.backend = GetParam(), .lanes = 1, .memory = std::size_t{2} << 30});
    const Image whole = decodePng(renderAndWait(ample, request()).image);
    EXPECT_EQ(psnr(decodePng(renderAndWait(tight, request()).image), whole), kIdentical);

    FrameRequest strip = request();
    strip.spec.rows = {50, 7};
    const Image part = decodePng(renderAndWait(ample, strip).image);
    EXPECT_GT(coverage(part), 0);
    EXPECT_EQ(std::memcmp(part.pixel(0, 0), whole.pixel(0, 50), part.bytes().size()), 0);
}

}  // namespace
}  // namespace voxcast::testing
