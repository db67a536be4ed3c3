#include "api/pacing/frame_sizer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

namespace voxcast {
namespace {

/// The only sizes that moving pictures take, as fractions of a view's sides. They are few because an encoder
/// keeps state for each.
constexpr std::array kScales{1.0,     0.75,  0.6, 0.5,  0.4,  1.0 / 3, 0.25, 0.2,
                             1.0 / 6, 0.125, 0.1, 0.07, 0.05, 0.03,    0.02};
/// How long a moving frame may take on the link. The smallest and poorest frames may take longer, and then
/// fewer of them are sent.
constexpr double kMovingSeconds = 0.03;
constexpr double kPoorMovingSeconds = 0.07;
/// How long a new view may have to wait behind a strip, or behind a whole resting picture.
constexpr double kStripSeconds = 0.04;
constexpr double kWholeSeconds = 0.06;
/// Strips are no smaller than this, because each one also costs the client a fixed time.
constexpr double kFewestStripBytes = 16e3;
/// A JPEG block at 4:2:0 is this high. Strips of whole blocks leave no seams.
constexpr int kRowsInBlock = 16;
/// The present size and quality are kept until they pass their limits by this factor.
constexpr double kReluctance = 1.15;

/// Quality is lowered only at this scale and below. As measured on a head CT, down to a third of the sides a
/// smaller picture at full quality is closer to the full frame than a larger one of the same bytes. Below a
/// third it is the other way round.
constexpr double kScaleOfLowerQuality = 1.0 / 3;
constexpr std::array kQualities{100, 70, 50};

/// Returns how many bytes this format and quality take, relative to a JPEG of quality 85.
double weightOf(const FrameSpec& spec) {
    if (spec.format != ImageFormat::Jpeg) return 8;
    constexpr std::array<std::array<double, 2>, 7> kWeights{
        {{0, 0.25}, {20, 0.37}, {50, 0.54}, {70, 0.7}, {85, 1}, {95, 1.8}, {100, 3.5}}};
    std::size_t i = 1;
    while (kWeights[i][0] < spec.quality) ++i;
    const auto [low, lowWeight] = kWeights[i - 1];
    const auto [high, highWeight] = kWeights[i];
    return std::lerp(lowWeight, highWeight, (spec.quality - low) / (high - low));
}

/// Returns the bytes of a picture whose detail is 1. They grow more slowly than the pixels, because a smaller
/// picture has more detail in each pixel.
double bytesPerDetail(const FrameSpec& spec) {
    return std::pow(pixelsOf(spec.size), 0.78) * weightOf(spec);
}

/// Rounds down to 1, 2, 3, 4, 6, 8, 12... blocks. The heights are few because an encoder keeps state for
/// each.
int jpegRowsFor(int rows) {
    const auto blocks = static_cast<unsigned>(std::max(1, rows / kRowsInBlock));
    const unsigned power = std::bit_floor(blocks);
    return kRowsInBlock * static_cast<int>(power | (blocks & (power / 2)));
}

std::array<int, 2> scaled(const std::array<int, 2>& size, double scale) {
    const auto side = [&](int full) { return std::max(1, static_cast<int>(std::lround(full * scale))); };
    return {side(size[0]), side(size[1])};
}

}  // namespace

double FrameSizer::expectedBytes(const FrameSpec& spec) const {
    const double whole = std::min(detail_ * bytesPerDetail(spec), 4 * pixelsOf(spec.size));
    return whole * (spec.rows ? 1.0 * spec.rows->count / spec.size[1] : 1);
}

FrameSpec FrameSizer::moving(const ViewSettings& view, double bytesPerSecond) const {
    FrameSpec spec = FrameSpec::of(view);
    spec.quick = true;
    const CrowdGovernor::Share share = load_.share();
    for (std::size_t step = 0; step < kScales.size(); ++step) {
        const double scale = kScales[step];
        spec.size = scaled(view.size, scale);
        const double fewerPixels =
            step + 1 < kScales.size() ? pixelsOf(scaled(view.size, kScales[step + 1])) : 0;
        const bool smallest = fewerPixels < kFewestPixels;
        const double leeway = spec.size == last_.size ? kReluctance : 1;
        if (!smallest && load_.prefersFewer(pixelsOf(spec.size), fewerPixels, share, leeway * leeway))
            continue;
        const bool poor = smallest || scale <= kScaleOfLowerQuality;
        for (const int quality :
             std::span(kQualities).first(poor && spec.format == ImageFormat::Jpeg ? kQualities.size() : 1)) {
            spec.quality = std::min(quality, view.quality);
            const double seconds = scale < kScaleOfLowerQuality && quality == kQualities.back()
                                       ? kPoorMovingSeconds
                                       : kMovingSeconds;
            if (expectedBytes(spec) <=
                bytesPerSecond * seconds * (spec.quality == last_.quality ? leeway : 1))
                return spec;
        }
        if (smallest) break;
    }
    return spec;
}

std::optional<Strip> FrameSizer::strip(const FrameSpec& whole, int first, double bytesPerSecond) const {
    const int height = whole.size[1];
    // The last strip can only raise the estimate, since empty rows say nothing about the rows to come.
    const double bytesPerRow = std::max(expectedBytes(whole) / height, first == 0 ? 0 : bytesPerRow_);
    const int left = height - first;
    int rows = left;
    if (left * bytesPerRow > bytesPerSecond * kWholeSeconds) {
        const double bytes = std::max(bytesPerSecond * kStripSeconds, kFewestStripBytes);
        rows = std::max(1, static_cast<int>(std::min<double>(bytes / bytesPerRow, left)));
        if (whole.format == ImageFormat::Jpeg && rows < left) rows = std::min(left, jpegRowsFor(rows));
    }
    return rows == height ? std::nullopt : std::optional(Strip{first, rows});
}

int FrameSizer::qualityFor(FrameSpec whole, double bytesPerSecond) const {
    for (const int quality : kQualities) {
        whole.quality = std::min(quality, whole.quality);
        if (expectedBytes(whole) <= bytesPerSecond * kWholeSeconds) break;
    }
    return whole.quality;
}

void FrameSizer::observe(const Frame& frame) {
    const auto bytes = static_cast<double>(frame.image.size());
    if (frame.spec.rows) bytesPerRow_ = bytes / frame.spec.rows->count;
    if (frame.spec.rows || !frame.spec.quick) return;
    // A tiny image is mostly its header, so it says nothing about the picture's detail.
    if (4 * pixelsOf(frame.spec.size) > kFewestPixels) detail_ = bytes / bytesPerDetail(frame.spec);
    if (frame.spec.resting) return;
    last_ = frame.spec;
    load_.observe(frame);
}

}  // namespace voxcast
