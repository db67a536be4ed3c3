// Micro-Manager writes pages as they arrive, and lists them in an index. That index matters only in a file
// that lacks OME-XML.

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "formats/io/text.h"
#include "formats/tiff/acquisition.h"

namespace voxcast {
namespace {

nlohmann::json microManagerObject(const Record& record) {
    const auto shallow = [](int depth, nlohmann::json::parse_event_t /*event*/, nlohmann::json& /*value*/) {
        return depth <= 2;
    };
    nlohmann::json parsed = nlohmann::json::parse(record.text(), shallow, /*allow_exceptions=*/false);
    if (!parsed.is_object()) parsed = nlohmann::json::object();
    return parsed;
}

/// Micro-Manager writes some numbers as strings.
double microManagerNumber(const nlohmann::json& value) {
    if (value.is_number()) return value.get<double>();
    return value.is_string() ? text::parse<double>(value.get<std::string>()).value_or(0) : 0;
}

void readMicroManagerSummary(const Record& record, const std::set<std::uint64_t>& channels,
                             Acquisition& acquisition) {
    nlohmann::json summary = microManagerObject(record);
    const double pixel = microManagerNumber(summary["PixelSize_um"]);
    acquisition.voxelSize = {pixel, pixel, microManagerNumber(summary["z-step_um"])};
    acquisition.interval = microManagerNumber(summary["Interval_ms"]) / 1000;
    const auto entry = [&](const char* list, std::uint64_t index) {
        return summary[list].is_array() && index < summary[list].size() ? summary[list][index]
                                                                        : nlohmann::json();
    };
    for (const std::uint64_t channel : channels) {
        ChannelLabel& label = acquisition.channels.emplace_back();
        if (const nlohmann::json name = entry("ChNames", channel); name.is_string())
            label.name = name.get<std::string>();
        const nlohmann::json color = entry("ChColors", channel);
        if (const std::int64_t rgb = color.is_number_integer() ? color.get<std::int64_t>() & 0xffffff : 0)
            label.color = glm::dvec3(rgb >> 16, rgb >> 8 & 255, rgb & 255) / 255.0;
    }
}

}  // namespace

std::optional<Acquisition> microManagerAcquisition(TiffFile& tiff) {
    constexpr std::uint64_t kIndexOffsetMark = 54773648;
    constexpr std::uint64_t kIndexMark = 3453623;
    constexpr std::uint64_t kSummaryMark = 2355492;
    constexpr std::uint64_t kSummaryOffset = 40;
    constexpr std::uint64_t kEntryBytes = 20;
    constexpr std::uint16_t kPageMetadataTag = 51123;
    constexpr std::uint64_t kLongestMetadata = 256 << 10;
    const Record head = tiff.recordAt(0, kSummaryOffset);
    if (head.unsignedAt(8) != kIndexOffsetMark) return std::nullopt;
    const Record indexHead = tiff.recordAt(head.unsignedAt(12), 8);
    if (indexHead.unsignedAt(0) != kIndexMark) return std::nullopt;

    // An entry has a page's channel, slice, frame and position, and then its directory.
    const Record index = tiff.recordAt(head.unsignedAt(12) + 8, kEntryBytes * indexHead.unsignedAt(4));
    std::map<std::array<std::uint64_t, 4>, std::uint64_t> pages;
    std::array<std::set<std::uint64_t>, 4> seen;
    for (std::size_t at = 0; at < index.bytes.size() && index.unsignedAt(at + 16) != 0; at += kEntryBytes) {
        std::array<std::uint64_t, 4> place{};
        for (std::size_t axis = 0; axis < 4; ++axis)
            seen[axis].insert(place[axis] = index.unsignedAt(at + 4 * axis));
        pages[place] = index.unsignedAt(at + 16);
    }
    if (pages.empty()) return std::nullopt;
    const auto& [channels, slices, frames, positions] = seen;
    Acquisition acquisition{
        .axes = {{'c', std::ssize(channels)}, {'z', std::ssize(slices)}, {'p', std::ssize(positions)}}};
    const std::int64_t pagesPerFrame = pageCount(tiff.file().source(), stackAxes(acquisition));

    // The pages of each frame, in the order of the axes.
    std::map<std::uint64_t, std::map<std::array<std::uint64_t, 3>, std::uint64_t>> byFrame;
    for (const auto& [place, directory] : pages)
        byFrame[place[2]][{place[3], place[1], place[0]}] = directory;
    for (const auto& [frame, own] : byFrame) {
        if (std::ssize(own) != pagesPerFrame) continue;
        for (const auto& [place, directory] : own) acquisition.directories.push_back(directory);
        nlohmann::json metadata =
            microManagerObject(tiff.tagStart(kPageMetadataTag, own.begin()->second, kLongestMetadata));
        acquisition.times.push_back(microManagerNumber(metadata["ElapsedTime-ms"]) / 1000);
    }
    if (acquisition.times.empty())
        tiff.file().source().reject(
            "has no time point with all the channels, slices and positions in its index");
    if (const std::size_t partial = frames.size() - acquisition.times.size())
        acquisition.warnings.push_back(
            fmt::format("{} of its {} time points lack pages, and are left out", partial, frames.size()));
    acquisition.axes.push_back({'t', std::ssize(acquisition.times)});
    if (head.unsignedAt(32) == kSummaryMark)
        readMicroManagerSummary(tiff.recordAt(kSummaryOffset, head.unsignedAt(36)), channels, acquisition);
    if (tiff.select({}).samples > 1) acquisition.channels.clear();
    return acquisition;
}

}  // namespace voxcast
