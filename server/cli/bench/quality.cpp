#include "cli/bench/quality.h"

#include <algorithm>
#include <cmath>

#include "cli/bench/inspector.h"
#include "render/image/encode/encode.h"

namespace voxcast::bench {
namespace {

/// Equal images get this PSNR, since JSON has no infinity.
constexpr double kHighestDecibels = 100;

/// The two source pixels between which a stretched pixel lies, and the weight of the second.
struct Tap {
    int before;
    int after;
    double weight;
};

Tap tapAt(int pixel, int from, int to) {
    const double position = std::clamp((pixel + 0.5) * from / to - 0.5, 0.0, from - 1.0);
    const int before = static_cast<int>(position);
    return {before, std::min(before + 1, from - 1), position - before};
}

Image decode(const std::string& image) {
    return image.starts_with("\x89PNG") ? decodePng(image) : decodeJpeg(image);
}

double decibelsBetween(const Image& image, const Image& reference) {
    return std::min(psnr(image, reference), kHighestDecibels);
}

Json describe(const std::vector<double>& decibels) {
    return {{"frames", decibels.size()},
            {"median", percentile(decibels, 0.5)},
            {"worst", percentile(decibels, 0)}};
}

}  // namespace

Image stretched(const Image& image, int width, int height) {
    Image result(width, height, image.channels());
    for (int y = 0; y < height; ++y) {
        const Tap row = tapAt(y, image.height(), height);
        for (int x = 0; x < width; ++x) {
            const Tap column = tapAt(x, image.width(), width);
            for (int channel = 0; channel < image.channels(); ++channel) {
                const auto along = [&](int line) {
                    const double first = image.pixel(column.before, line)[channel];
                    return first + column.weight * (image.pixel(column.after, line)[channel] - first);
                };
                const double value = std::lerp(along(row.before), along(row.after), row.weight);
                result.pixel(x, y)[channel] = static_cast<std::uint8_t>(std::lround(value));
            }
        }
    }
    return result;
}

Json compareFrames(const Route& route, const Json& view, const std::vector<KeptFrame>& frames,
                   double seconds) {
    const bool adaptive = view.at("adaptive");
    Inspector inspector(route, view);
    const auto reference = [&](const KeptFrame& frame, const Json& skips) {
        Json patch = Json::parse(frame.patch);
        patch.update({{"skipEmptySpace", skips}, {"samples", view.value("samples", Json())}});
        return decode(inspector.imageAfter(patch));
    };

    std::vector<double> toUnskipped;
    std::vector<double> toFull;
    const Time end = after(Clock::now(), seconds);
    for (const KeptFrame& frame : frames) {
        const Image received = decode(frame.image);
        const Image unskipped = reference(frame, false);
        if (adaptive) {
            const Image full = reference(frame, view.value("skipEmptySpace", Json()));
            toFull.push_back(decibelsBetween(stretched(received, full.width(), full.height()), full));
            toUnskipped.push_back(decibelsBetween(full, unskipped));
        } else {
            toUnskipped.push_back(decibelsBetween(received, unskipped));
        }
        if (Clock::now() >= end) break;
    }
    Json report = {{"withoutSkipping", describe(toUnskipped)}};
    if (adaptive) report["fullFrame"] = describe(toFull);
    return report;
}

}  // namespace voxcast::bench
