#include "render/image/encode/encode.h"
#include "support.h"

// A picture must be the same however its frame is divided up, and whatever is cached to speed it up.
namespace voxcast::testing {
namespace {

VOXCAST_ON_BOTH_BACKENDS(Frames);

constexpr int kSide = 96;

/// The pattern reaches every face of the volume, where gradients are clamped.
VolumePtr ripples(ScalarType type) {
    return makeVolume({40, 36, 30}, type, [](glm::dvec3 at) {
        return 128 + 120 * std::sin(at.x / 3) * std::cos(at.y / 4 + at.z / 5);
    });
}

View litView(int side) {
    View view = viewAlongZ({19.5, 17.5, 14.5}, 56, side);
    view.camera.position = {80, 60, 120};
    view.settings.lighting = Lighting::Phong;
    view.opacityDistance = 1;
    view.layers = {{layerOf({1, 0.8, 0.5}, {{150, 0}, {220, 0.3}})}};
    return view;
}

FrameRequest requestFor(const View& view, const VolumePtr& volume, ImageFormat format) {
    FrameRequest request{.view = resolved(view, {volume})};
    request.spec = {view.settings.size, format, 100};
    return request;
}

Image drawInStrips(Renderer& renderer, FrameRequest request) {
    Image joined(kSide, kSide, 3);
    for (const Strip strip : {Strip{0, 13}, Strip{13, 1}, Strip{14, kSide - 14}}) {
        request.spec.rows = strip;
        const Image part = decodePng(renderAndWait(renderer, request).image);
        EXPECT_EQ(part.height(), strip.count);
        std::ranges::copy(part.bytes(), joined.pixel(0, strip.first));
    }
    return joined;
}

TEST_P(Frames, StripsJoinToTheWholePicture) {
    const VolumePtr volume = ripples(ScalarType::UInt8);
    for (const int samples : {1, 8, 20}) {
        View view = litView(kSide);
        view.settings.samples = samples;
        EXPECT_TRUE(std::isinf(
            psnr(drawInStrips(renderer(), requestFor(view, volume, ImageFormat::Png)), draw(view, volume))))
            << samples;
    }
}

TEST_P(Frames, StripsOfAFinishedPictureComeFromItsSumsAndTheLastFreesThem) {
    const VolumePtr volume = ripples(ScalarType::UInt8);
    View view = litView(kSide);
    view.settings.lighting = Lighting::Cinematic;
    view.settings.samples = 6;
    Renderer own({.backend = GetParam(), .lanes = 1});
    FrameRequest request = requestFor(view, volume, ImageFormat::Png);
    request.sums = makeSums();
    request.spec.milliseconds = 1e9;
    const Image whole = decodePng(renderAndWait(own, request).image);
    const std::size_t withSums = own.residentBytes();

    // The changed view would give another picture if it were sampled anew, so an equal picture must come from
    // the sums.
    view.layers = {{layerOf({0, 0, 1}, {{150, 0}, {220, 0.3}})}};
    testing::draw(own, view, {volume});
    const std::size_t tables = own.residentBytes() - withSums;
    request.view = resolved(view, {volume});
    request.spec.milliseconds.reset();
    EXPECT_TRUE(std::isinf(psnr(drawInStrips(own, request), whole)));
    EXPECT_EQ(withSums + tables - own.residentBytes(), kSide * kSide * 80);
}

TEST_P(Frames, AJpegInTurnsIsTheOneDrawnAtOnce) {
    const VolumePtr volume = ripples(ScalarType::UInt8);
    const auto jpegAfter = [&](float millisecondsPerStep) {
        FrameRequest request = requestFor(litView(900), volume, ImageFormat::Jpeg);
        for (auto& mode : request.account->stepTimes) {
            for (StepTime& time : mode) time.expected = millisecondsPerStep;
        }
        int turns = 0;
        request.drawn = [&](double) { ++turns; };
        EncodedImage jpeg = renderAndWait(renderer(), request).image;
        return std::pair(std::move(jpeg), turns);
    };
    const auto [atOnce, one] = jpegAfter(1e-15F);
    const auto [inTurns, many] = jpegAfter(1);
    EXPECT_EQ(one, 1);
    EXPECT_GT(many, 2);
    EXPECT_TRUE(inTurns == atOnce);
}

TEST_P(Frames, AFrameSaysThatItIsQueuedBeforeAnyOfItIsDrawn) {
    FrameRequest request = requestFor(litView(kSide), ripples(ScalarType::UInt8), ImageFormat::Jpeg);
    std::string events;
    request.queued = [&] { events += 'q'; };
    request.drawn = [&](double fraction) { events += fraction == 1 ? 'd' : '.'; };
    renderAndWait(renderer(), request);
    EXPECT_EQ(events, "qd");
}

TEST_P(Frames, StoredGradientsAreKeptOnlyWithRoomToSpareAndLightAlike) {
    constexpr std::size_t kGradientBytes = std::size_t{42} * 38 * 32 * 8;
    for (const ScalarType type : {ScalarType::UInt8, ScalarType::Int16, ScalarType::Float32}) {
        const VolumePtr volume = ripples(type);
        Renderer tight({.backend = GetParam(), .lanes = 1, .memory = 31 * kGradientBytes});
        Renderer ample({.backend = GetParam(), .lanes = 1, .memory = 32 * kGradientBytes});
        const auto frameOf = [&](Renderer& from, ImageFormat format) {
            return renderAndWait(from, requestFor(litView(kSide), volume, format)).image;
        };
        EXPECT_TRUE(frameOf(tight, ImageFormat::Png) == frameOf(ample, ImageFormat::Png));
        EXPECT_EQ(ample.residentBytes(), tight.residentBytes());
        EXPECT_GT(psnr(decodeJpeg(frameOf(tight, ImageFormat::Jpeg)),
                       decodeJpeg(frameOf(ample, ImageFormat::Jpeg))),
                  55);
        EXPECT_EQ(ample.residentBytes() - tight.residentBytes(),
                  GetParam() == BackendChoice::Cuda ? kGradientBytes : 0);
    }
}

}  // namespace
}  // namespace voxcast::testing
