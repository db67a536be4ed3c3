#include "render/look/data_kind.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace voxcast {
namespace {

/// Values that are parted better than this are a background and a material. Noise reaches 0.64, and a wave
/// 0.81.
constexpr double kTwoMaterials = 0.85;

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// Whether the volume is a CT that reaches from air to bone. Other CTs, such as a part of one or an
/// industrial scan, look better with the defaults of any other volume.
bool showsBone(const ValueSummary& values) {
    if (!values.water) return false;
    const double lowest = values.window.low - *values.water;
    return lowest >= -3100 && lowest <= -900 && values.window.high - *values.water >= 500;
}

/// Whether the values lie about zero and reach far to both sides. Many scans dip below zero, but only by
/// noise or ringing, or with all of their background.
bool isSigned(const ValueSummary& values) {
    const auto [shorter, longer] = std::minmax({-values.window.low, values.window.high});
    const double negative = 1 - values.sample.shareAbove(-0.1 * longer);
    const bool aboutZero = std::abs(values.sample.at(0.5)) <= 0.5 * shorter;
    return shorter >= 0.12 * longer && aboutZero &&
           negative >= 0.02 * values.sample.shareAbove(0.1 * longer) && values.separation < kTwoMaterials;
}

/// Whether most of the matter is one material, which only noise makes uneven.
bool isOneMaterial(const ValueSummary& values) {
    const auto matter = [&](double share) { return values.sample.above(values.threshold, share); };
    // Its darker half is left aside, since that has the voxels at its surface.
    const double spread = (matter(0.8) - matter(0.5)) / (matter(0.5) - values.sample.at(0.05));
    return values.separation >= kTwoMaterials && spread > 0 && spread < 0.08;
}

/// Whether small parts are many times brighter than the rest of the body, as where a tracer gathers.
bool hasHotSpots(const ValueSummary& values) {
    return values.sample.at(0.999) > 6 * std::abs(typicalMatter(values));
}

}  // namespace

DataKind guessKind(const VolumeHeader& header, const ValueSummary& values) {
    using enum DataKind;
    if (isOneOf(header.modality, {"PT", "NM", "ST"}) || isOneOf(header.valueUnit, {"Bq/mL", "SUV"}))
        return Pet;
    if (header.modality == "RTDOSE" || header.valueUnit == "Gy") return Dose;
    if (showsBone(values)) return Ct;
    if (header.format == "mrc" && header.channels == 1) return Density;
    if (!values.water && isSigned(values)) return Signed;
    // A patient's scan with a tiny background spans decades too, but its matter has about one value.
    const bool isScan = !header.modality.empty() ||
                        (header.lps && values.magnitudes.at(0.999) < 2.5 * values.magnitudes.at(0.95));
    if (!isScan && spansDecades(values)) return Field;
    if (header.channels > 1) return Fluorescence;
    if (isOneOf(header.modality, {"", "CT"}) && isOneOf(header.valueUnit, {"", "HU"}) &&
        isOneMaterial(values))
        return Industrial;
    if (!header.modality.empty() || values.water) return Anatomy;

    const bool floats = isFloatingPoint(header.type);
    if (isOneOf(header.format, {"tiff", "ome-tiff", "ome-zarr"}) || isOneOf(header.unit, {"um", "nm"}))
        return hasDarkFeatures(values) ? Micrograph : Fluorescence;
    if (header.lps) return (floats || header.slope != 1) && hasHotSpots(values) ? Pet : Anatomy;
    if (header.unit == "angstrom") return Density;
    return floats || isOneOf(header.format, {"vtk", "vti"}) ? Field : Anatomy;
}

bool spansDecades(const ValueSummary& values) {
    const bool mostlyPositive =
        values.positive && values.sample.shareAbove(0) > 0.5 && values.sample.at(0.001) >= 0;
    return mostlyPositive && values.magnitudes.at(0.999) > 300 * values.magnitudes.at(0.75);
}

bool hasDarkFeatures(const ValueSummary& values) {
    const double median = values.sample.at(0.5);
    // Bright cells that fill most of the volume also lie above the rest, but that rest is a flat background.
    const bool hasBackground =
        values.sample.at(0.1) - values.sample.at(0.01) < 0.1 * (median - values.sample.at(0.01));
    return !hasBackground && median - values.sample.at(0.005) > 1.3 * (values.sample.at(0.995) - median);
}

double floorOf(const ValueSummary& values) {
    return values.window.high > 0 ? std::max(values.window.low, 0.0) : values.window.low;
}

double typicalMatter(const ValueSummary& values) {
    const std::vector<double>& sample = values.sample.values();
    const double mean = std::reduce(sample.begin(), sample.end()) / static_cast<double>(sample.size());
    return values.sample.above(std::midpoint(floorOf(values), mean), 0.5);
}

}  // namespace voxcast
