// MetaMorph's STK files have one directory. Its private tags describe the planes that follow the first.

#include <algorithm>
#include <map>
#include <set>

#include "formats/tiff/acquisition.h"
#include "formats/tiff/quantities.h"

namespace voxcast {
namespace {

/// Reads the tag that pairs the number of each setting with its value, or with the value's offset.
void readMetaMorphSettings(const TiffFile& tiff, Acquisition& acquisition) {
    constexpr std::uint16_t kSettingsTag = 33628;
    constexpr std::uint16_t kLongType = 4;
    constexpr std::uint64_t kLongestUnit = 64;
    enum Setting : std::uint64_t {
        AutoScale,
        LowestShown,
        HighestShown,
        Calibrated,
        PixelWidth,
        PixelHeight,
        LengthUnit
    };
    const std::optional<TagEntry> tag = tiff.findTag(kSettingsTag);
    if (!tag || tag->type != kLongType) return;
    const Record pairs = tiff.recordAt(tag->offset, 8 * tag->count);
    std::map<std::uint64_t, std::uint64_t> values;
    for (std::size_t at = 0; at + 8 <= pairs.bytes.size(); at += 8) {
        if (pairs.unsignedAt(at) <= LengthUnit)
            values.try_emplace(pairs.unsignedAt(at), pairs.unsignedAt(at + 4));
    }
    const auto pointedTo = [&](Setting setting) {
        return values[setting] == 0 ? Record() : tiff.recordAt(values[setting], kLongestUnit);
    };
    if (!values.contains(Calibrated) || values[Calibrated] != 0) {
        acquisition.voxelSize.x = pointedTo(PixelWidth).ratioAt(0);
        acquisition.voxelSize.y = pointedTo(PixelHeight).ratioAt(0);
        const Record unit = pointedTo(LengthUnit);
        if (const std::string name = unit.text(4, unit.unsignedAt(0)); name.starts_with("pixel")) {
            acquisition.voxelSize.x = acquisition.voxelSize.y = 0;
        } else if (!name.empty()) {
            acquisition.unit = name;
        }
    }
    const auto window =
        windowBetween(static_cast<double>(values[LowestShown]), static_cast<double>(values[HighestShown]));
    if (values[AutoScale] == 0 && window) acquisition.channels = {{.window = window}};
}

/// Returns the different wavelengths in their first order, and whether they change with every plane. Returns
/// none unless they take turns, or follow one another in runs of one length.
std::pair<std::vector<double>, bool> metaMorphWavelengths(const TiffFile& tiff, std::uint64_t planes) {
    constexpr std::uint16_t kWavelengthsTag = 33630;
    const Record stated = tiff.tagValue(kWavelengthsTag);
    std::vector<double> distinct;
    std::set<double> seen;
    for (std::uint64_t plane = 0; plane < planes; ++plane) {
        if (seen.insert(stated.ratioAt(8 * plane)).second) distinct.push_back(stated.ratioAt(8 * plane));
    }
    if (distinct.size() < 2 || planes % distinct.size() != 0) return {};
    for (const std::uint64_t run : {std::uint64_t{1}, planes / distinct.size()}) {
        std::uint64_t plane = 0;
        while (plane < planes && stated.ratioAt(8 * plane) == distinct[plane / run % distinct.size()])
            ++plane;
        if (plane == planes) return {distinct, run == 1};
    }
    return {};
}

}  // namespace

std::optional<Acquisition> metaMorphAcquisition(TiffFile& tiff) {
    // For each plane this tag has the distance in z as a ratio, the day and the millisecond at which the
    // plane was taken, and those at which it was changed.
    constexpr std::uint16_t kPlanesTag = 33629;
    constexpr std::uint64_t kPlaneBytes = 24;
    constexpr double kSecondsPerDay = 86400;
    const std::optional<TagEntry> tag = tiff.findTag(kPlanesTag);
    if (!tag || tag->count == 0) return std::nullopt;
    const std::int64_t planes =
        pageCount(tiff.file().source(), {{.size = static_cast<std::int64_t>(tag->count)}});
    const Record table = tiff.recordAt(tag->offset, kPlaneBytes * planes);
    Acquisition acquisition{.voxelSize = {0, 0, table.ratioAt(0)}};
    readMetaMorphSettings(tiff, acquisition);

    const auto [wavelengths, takeTurns] = metaMorphWavelengths(tiff, planes);
    const std::int64_t channels = std::max<std::int64_t>(std::ssize(wavelengths), 1);
    if (channels > 1) acquisition.channels.clear();
    for (const double wavelength : wavelengths)
        acquisition.channels.push_back({fmt::format("{:g} nm", wavelength)});
    if (tiff.select({}).samples > 1) acquisition.channels.clear();
    for (std::int64_t step = 0; step < planes / channels; ++step) {
        const std::uint64_t at = kPlaneBytes * step * (takeTurns ? channels : 1);
        acquisition.times.push_back(static_cast<double>(table.int32At(at + 8) - table.int32At(8)) *
                                        kSecondsPerDay +
                                    static_cast<double>(table.int32At(at + 12) - table.int32At(12)) / 1000);
    }
    const bool isSeries =
        acquisition.voxelSize.z == 0 &&
        std::ranges::adjacent_find(acquisition.times, std::greater_equal{}) == acquisition.times.end();
    acquisition.axes = {{'c', channels}, {isSeries ? 't' : 'z', planes / channels}};
    if (!takeTurns) std::swap(acquisition.axes[0], acquisition.axes[1]);
    return acquisition;
}

}  // namespace voxcast
