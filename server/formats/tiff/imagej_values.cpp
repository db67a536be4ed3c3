#include "formats/tiff/imagej_values.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/io/text.h"
#include "formats/reader/format.h"
#include "formats/tiff/quantities.h"

namespace voxcast {
namespace {

/// The functions of ImageJ's "Calibrate" command, by the numbers that it stores.
enum class ImageJFunction : std::int64_t {
    Line,
    Quadratic,
    Cubic,
    Quartic,
    Exponential,
    Power,
    Log,
    Rodbard,
    GammaVariate,
    ShiftedLog,
    InverseRodbard,
    ExponentialWithOffset,
    Gaussian,
    ExponentialRecovery,
    None = 20,
    OpticalDensity = 21,
};

/// How many coefficients each of the functions before None has.
constexpr std::array<std::size_t, 14> kCoefficientCounts = {2, 3, 4, 5, 2, 2, 2, 4, 4, 3, 4, 3, 4, 3};

/// Gives what ImageJ gives, also where a formula has no value. Coefficients that a function lacks are 0.
double calibratedByImageJ(ImageJFunction function, const std::array<double, 5>& coefficients, double x) {
    const auto [a, b, c, d, e] = coefficients;
    using enum ImageJFunction;
    switch (function) {
        case Exponential: return a * std::exp(b * x);
        case Power: return a * std::pow(x, b);
        case Log: return x == 0 ? -1000 * a : a * std::log(b * x);
        case Rodbard: return d + (a - d) / (1 + std::pow(x / c, b));
        case GammaVariate: return x <= a ? 0 : b * std::pow(x - a, c) * std::exp((a - x) / d);
        case ShiftedLog: return x <= c ? std::numeric_limits<double>::quiet_NaN() : a + b * std::log(x - c);
        case InverseRodbard: return x < a || x >= d ? 0 : c * std::pow((x - a) / (d - x), 1 / b);
        case ExponentialWithOffset: return a * std::exp(-b * x) + c;
        case Gaussian: return a + (b - a) * std::exp(-(x - c) * (x - c) / (2 * d * d));
        case ExponentialRecovery: return a * (1 - std::exp(-b * x)) + c;
        default: return a + x * (b + x * (c + x * (d + x * e)));
    }
}

/// Returns the parts of one kind in ImageJ's private tag. The tag's first part is "IJIJ", followed by a kind
/// and a count for each run of the other parts.
std::vector<Record> imageJParts(const TiffFile& tiff, std::uint32_t kind) {
    constexpr std::uint16_t kLengthsTag = 50838;
    constexpr std::uint16_t kMetadataTag = 50839;
    constexpr std::uint32_t kMagic = 0x494a494a;
    constexpr std::uint64_t kLongestPart = 16 * kMostChannels;
    const Record lengths = tiff.tagValue(kLengthsTag);
    const std::optional<TagEntry> metadata = tiff.findTag(kMetadataTag);
    std::vector<Record> parts;
    if (!metadata) return parts;
    const Record runs = tiff.recordAt(metadata->offset, lengths.unsignedAt(0));
    if (runs.unsignedAt(0) != kMagic) return parts;

    std::size_t lengthAt = 4;
    std::uint64_t start = metadata->offset + runs.bytes.size();
    for (std::size_t run = 4; run + 8 <= runs.bytes.size(); run += 8) {
        for (std::uint64_t left = runs.unsignedAt(run + 4); left > 0 && lengthAt < lengths.bytes.size();
             --left) {
            const std::uint64_t length = lengths.unsignedAt(lengthAt);
            if (runs.unsignedAt(run) == kind && length <= kLongestPart && std::ssize(parts) < kMostChannels)
                parts.push_back(tiff.recordAt(start, length));
            start += length;
            lengthAt += 4;
        }
    }
    return parts;
}

void applyLookUpTable(const Record& table, ChannelLabel& label) {
    constexpr std::uint64_t kEntries = 256;
    const auto colorAt = [&](std::uint64_t entry) {
        return glm::dvec3(table.unsignedAt(entry, 1), table.unsignedAt(kEntries + entry, 1),
                          table.unsignedAt(2 * kEntries + entry, 1)) /
               255.0;
    };
    const glm::dvec3 black(0);
    label.inverted = colorAt(kEntries - 1) == black && colorAt(0) != black;
    const glm::dvec3 color = colorAt(label.inverted ? 0 : kEntries - 1);
    if (color != black) label.color = color;
}

}  // namespace

ValueMeaning imageJMeaning(const ImageJDescription& imageJ, const PixelLayout& layout, bool inverted) {
    ValueMeaning meaning{.unit = text::keyOf(imageJ.valueUnit) == "grayvalue" ? "" : imageJ.valueUnit};
    const auto function = static_cast<ImageJFunction>(imageJ.function.value_or(-1));
    // ImageJ calibrates only grey integers of up to 16 bits.
    if (!imageJ.function || function == ImageJFunction::None || byteSize(layout.type) > 2 ||
        layout.samples > 1)
        return meaning;

    ValueMap& map = meaning.maps.front();
    if (function == ImageJFunction::OpticalDensity && layout.type == ScalarType::UInt8) {
        map.curve = [inverted](double x) { return std::log10(255 / std::max(inverted ? 255 - x : x, 0.5)); };
        return meaning;
    }
    const auto number = static_cast<std::size_t>(function);
    if (number >= kCoefficientCounts.size() || imageJ.coefficients.size() < kCoefficientCounts[number]) {
        return {.warning =
                    fmt::format("it does not define its calibration function {}, so the values are as stored",
                                *imageJ.function)};
    }
    std::array<double, 5> coefficients{};
    std::copy_n(imageJ.coefficients.begin(), kCoefficientCounts[number], coefficients.begin());
    // ImageJ holds signed numbers as unsigned ones, and this intercept only undoes that.
    if (layout.type == ScalarType::Int16 && coefficients[0] == -32768) return meaning;
    if (function == ImageJFunction::Line && !imageJ.zeroClip) {
        map = {.slope = coefficients[1], .intercept = coefficients[0]};
    } else {
        map.curve = [function, coefficients, zeroClip = imageJ.zeroClip](double x) {
            const double value = calibratedByImageJ(function, coefficients, x);
            return zeroClip && value < 0 ? 0 : value;
        };
    }
    return meaning;
}

void addImageJLook(const TiffFile& tiff, std::array<double, 2> displayRange, std::int64_t channels,
                   const ValueMap& map, VolumeHeader& header) {
    constexpr std::uint32_t kLookUpTables = 0x6c757473;
    constexpr std::uint32_t kRanges = 0x72616e67;
    const std::vector<Record> tables = imageJParts(tiff, kLookUpTables);
    const std::vector<Record> ranges = imageJParts(tiff, kRanges);
    if (std::ssize(header.channelLabels) != channels) header.channelLabels.clear();
    header.channelLabels.resize(checkedChannels(tiff.file().source(), channels));
    // The tables replace the page's own palette, which is only that of the channel that was last shown.
    const bool hasTables = std::ssize(tables) == channels;
    if (hasTables) header.inverted = false;
    // ImageJ shows the stored numbers, so a calibration that falls does not change what is bright.
    const bool falls = map(64) > map(192);
    if (!hasTables) header.inverted = header.inverted != falls;
    for (std::size_t channel = 0; channel < header.channelLabels.size(); ++channel) {
        ChannelLabel& label = header.channelLabels[channel];
        if (hasTables) {
            applyLookUpTable(tables[channel], label);
            label.inverted = label.inverted != falls;
        }
        if (!ranges.empty())
            displayRange = {ranges[0].doubleAt(16 * channel), ranges[0].doubleAt(16 * channel + 8)};
        label.window = windowBetween(map(displayRange[0]), map(displayRange[1]));
    }
}

}  // namespace voxcast
