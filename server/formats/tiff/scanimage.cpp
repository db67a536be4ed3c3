// ScanImage writes a page for each channel of each frame, and its settings as lines of MATLAB. From
// version 5.2 on they are in the Software tag, and before that in the description.

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include <glm/vec2.hpp>

#include "formats/io/text.h"
#include "formats/tiff/acquisition.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/quantities.h"
#include "formats/tiff/settings.h"

namespace voxcast {
namespace {

constexpr std::uint16_t kDescriptionTag = 270;
constexpr std::uint16_t kSoftwareTag = 305;

/// Returns the lines that are ScanImage's settings, without the prefix that names its version.
std::string scanImageLines(const std::string& header) {
    std::string lines;
    for (const std::string& line : text::split(header, "\r\n")) {
        const std::string_view trimmed = text::trim(line);
        for (const std::string_view prefix :
             {"SI.", "scanimage.SI.", "scanimage.SI5.", "scanimage.SI4.", "state."}) {
            if (trimmed.starts_with(prefix)) lines.append(trimmed.substr(prefix.size())) += '\n';
        }
    }
    return lines;
}

/// Returns the numbers in a MATLAB matrix or cell array, as they are written.
std::vector<double> matlabNumbers(const std::string& value) {
    std::vector<double> numbers;
    for (const std::string& word : text::split(value, "[]{};, \t")) {
        const std::optional<double> number = text::parse<double>(word);
        if (!number || !std::isfinite(*number)) return {};
        numbers.push_back(*number);
    }
    return numbers;
}

std::vector<std::string> matlabStrings(std::string_view value) {
    std::vector<std::string> strings;
    bool inside = false;
    for (const char character : value) {
        if (character == '\'') {
            inside = !inside;
            if (inside) strings.emplace_back();
        } else if (inside) {
            strings.back() += character;
        }
    }
    return strings;
}

/// Returns nothing for a count that is missing or endless.
std::optional<std::int64_t> scanImageCount(const Settings& settings, std::string_view keys) {
    const std::optional<double> count = settings.number(keys);
    if (!count || *count < 0 || *count > std::numeric_limits<std::int32_t>::max()) return std::nullopt;
    return static_cast<std::int64_t>(*count);
}

bool scanImageFlag(const Settings& settings, std::string_view keys, bool fallback) {
    return settings.has(keys) ? text::isAmong(settings.text(keys), "true 1") : fallback;
}

std::vector<ChannelLabel> scanImageChannels(const Settings& settings) {
    const std::vector<double> saved = matlabNumbers(settings.text("hchannelschannelsave channelssave"));
    if (saved.empty()) {
        const std::int64_t count = scanImageCount(settings, "acqnumberofchannelssave").value_or(1);
        return std::vector<ChannelLabel>(std::clamp<std::int64_t>(count, 1, kMostChannels));
    }
    constexpr std::array<text::Spellings<std::array<double, 3>>, 4> kColors = {
        {{{1, 0, 0}, "red"}, {{0, 1, 0}, "green"}, {{0, 0, 1}, "blue"}, {{1, 1, 1}, "gray"}}};
    const std::vector<std::string> names = matlabStrings(settings.text("hchannelschannelname"));
    const std::vector<std::string> colors =
        matlabStrings(settings.text("hchannelschannelmergecolor channelsmergecolor"));
    const std::vector<double> windows = matlabNumbers(settings.text("hchannelschannellut channelslut"));
    std::vector<ChannelLabel> channels;
    std::set<std::array<double, 3>> distinctColors;
    for (const double number : saved) {
        const auto index = static_cast<std::size_t>(std::clamp<double>(number - 1, 0, kMostChannels));
        ChannelLabel& label = channels.emplace_back();
        label.name = index < names.size() ? names[index] : fmt::format("Channel {}", index + 1);
        if (2 * index + 1 < windows.size())
            label.window = windowBetween(windows[2 * index], windows[2 * index + 1]);
        const auto color = index < colors.size() ? text::meaningOf(colors[index], kColors) : std::nullopt;
        if (color && distinctColors.insert(*color).second)
            label.color = glm::dvec3((*color)[0], (*color)[1], (*color)[2]);
    }
    return channels;
}

/// How the frames of a file make volumes.
struct ScanPlan {
    std::int64_t slices = 1;
    std::int64_t framesPerSlice = 1;
    /// The frames after each volume that were taken while the focus flew back.
    std::int64_t flyback = 0;
    /// How many scanned frames are averaged into each saved one.
    std::int64_t averaged = 1;
    bool fast = false;

    [[nodiscard]] std::int64_t keptFrames() const { return slices * framesPerSlice; }
};

ScanPlan scanPlanOf(const Settings& settings, std::int64_t savedFrames) {
    const auto count = [&](std::string_view keys, std::int64_t fallback) {
        return std::max<std::int64_t>(scanImageCount(settings, keys).value_or(fallback), 1);
    };
    ScanPlan plan{.averaged = count("hscan2dlogaveragefactor acqnumaveragedframes acqnumavgframessave", 1)};
    if (!scanImageFlag(settings, "hstackmanagerenable", true)) return plan;
    plan.slices =
        count("hstackmanageractualnumslices hstackmanagernumslices stacknumslices acqnumberofzslices", 1);
    const bool hasModes = settings.has("hstackmanagerstackmode");
    plan.fast = hasModes ? text::keyOf(settings.text("hstackmanagerstackmode")) == "fast"
                         : scanImageFlag(settings, "hfastzenable fastzenable", false);
    // Before there were modes, a fast stack took one frame of each slice, whatever the setting was.
    if (plan.slices > 1 && (hasModes || !plan.fast) && !scanImageFlag(settings, "acqaveraging", false)) {
        const std::int64_t scanned = count("hstackmanagerframesperslice acqnumframes acqnumberofframes",
                                           savedFrames / plan.slices * plan.averaged);
        plan.framesPerSlice = std::max<std::int64_t>(scanned / plan.averaged, 1);
    }
    if (!plan.fast) return plan;
    const auto without = scanImageCount(settings, "hstackmanagernumframespervolume");
    const auto with = scanImageCount(settings, "hstackmanagernumframespervolumewithflyback");
    if (with) {
        plan.flyback = std::max<std::int64_t>(*with - without.value_or(plan.keptFrames()), 0) / plan.averaged;
    } else if (scanImageFlag(settings, "hfastzdiscardflybackframes fastzdiscardflybackframes", true)) {
        plan.flyback =
            scanImageCount(settings, "hfastznumdiscardflybackframes fastznumdiscardframes").value_or(0);
    }
    return plan;
}

double scanImageSliceStep(const Settings& settings, std::int64_t slices, std::vector<std::string>& warnings) {
    std::vector<double> depths = matlabNumbers(settings.text("hstackmanagerzs"));
    depths.erase(std::unique(depths.begin(), depths.end()), depths.end());
    if (slices < 2 || std::ssize(depths) != slices) {
        return settings.number("hstackmanageractualstackzstepsize")
            .value_or(settings.number("hstackmanagerstackzstepsize stackzstepsize acqzstepsize").value_or(0));
    }
    const double step = (depths.back() - depths.front()) / static_cast<double>(slices - 1);
    const auto isUneven = [&](double first, double next) {
        return std::abs(next - first - step) > 0.1 * std::abs(step);
    };
    if (std::ranges::adjacent_find(depths, isUneven) != depths.end())
        warnings.emplace_back("its slices were taken at uneven depths, but are spaced evenly");
    return step;
}

glm::dvec2 scanImagePixelSize(const Settings& settings, const PixelLayout& layout) {
    // The field's corners are given in order around it. With several fields, a page holds them all.
    const std::vector<double> corners = matlabNumbers(settings.text("hroimanagerimagingfovum"));
    if (corners.size() != 8 || scanImageFlag(settings, "hroimanagermroienable", false)) return glm::dvec2(0);
    return {
        std::hypot(corners[2] - corners[0], corners[3] - corners[1]) / static_cast<double>(layout.width),
        std::hypot(corners[4] - corners[2], corners[5] - corners[3]) / static_cast<double>(layout.height)};
}

}  // namespace

std::optional<Acquisition> scanImageAcquisition(TiffFile& tiff) {
    const std::string description = tiff.description();
    const Settings settings(scanImageLines(tiff.tagValue(kSoftwareTag).text() + '\n' + description));
    if (!settings.has("hchannelschannelsave channelssave acqnumberofchannelssave") ||
        parseImageJDescription(description))
        return std::nullopt;
    const std::vector<std::uint64_t> pages = tiff.directories();
    Acquisition acquisition{.channels = scanImageChannels(settings)};
    const std::int64_t channels = std::ssize(acquisition.channels);
    const std::int64_t frames = std::ssize(pages) / channels;
    if (frames == 0)
        tiff.file().source().reject("is truncated: it has {} pages for {} channels", pages.size(), channels);
    ScanPlan plan = scanPlanOf(settings, frames);
    acquisition.voxelSize = {
        scanImagePixelSize(settings, tiff.select({})),
        plan.slices > 1 ? scanImageSliceStep(settings, plan.slices, acquisition.warnings) : 0};

    // A long recording is split into files, so this one may start in the middle of a volume.
    const std::int64_t period = plan.keptFrames() + plan.flyback;
    const std::int64_t firstNumber =
        scanImageCount(Settings(description), "framenumberacquisition framenumbers").value_or(1);
    const std::int64_t earlierFrames =
        plan.fast ? std::max<std::int64_t>(firstNumber - 1, 0) / plan.averaged : 0;
    std::int64_t start = (period - earlierFrames % period) % period;
    if (frames < start + plan.keptFrames()) {
        acquisition.warnings.push_back(
            fmt::format("it holds only a part of a stack of {} slices", plan.slices));
        plan.framesPerSlice = std::min(plan.framesPerSlice, frames);
        plan.slices = std::min(plan.slices, frames / plan.framesPerSlice);
        start = 0;
    }
    const std::int64_t volumes = (frames - start - plan.keptFrames()) / period + 1;
    if (const std::int64_t left = start + std::max<std::int64_t>(frames - start - volumes * period, 0);
        left > 0)
        acquisition.warnings.push_back(
            fmt::format("{} of its frames belong to no whole volume, and are left out", left));

    const double rate = settings.number("hroimanagerscanframerate scanframerate acqframerate").value_or(0);
    const double framePeriod =
        settings.number("hroimanagerscanframeperiod scanframeperiod").value_or(rate > 0 ? 1 / rate : 0);
    for (std::int64_t volume = 0; volume < volumes; ++volume) {
        const std::int64_t first = start + volume * period;
        acquisition.directories.insert(acquisition.directories.end(), pages.begin() + first * channels,
                                       pages.begin() + (first + plan.keptFrames()) * channels);
        for (std::int64_t frame = first; frame < first + plan.framesPerSlice; ++frame) {
            // A frame's own values come first, and in old versions all the settings follow them.
            constexpr std::uint64_t kOwnValuesBytes = 512;
            const Settings own(
                tiff.tagStart(kDescriptionTag, pages[frame * channels], kOwnValuesBytes).text());
            acquisition.times.push_back(
                own.number("frametimestampssec frametimestamps")
                    .value_or(static_cast<double>(frame * plan.averaged) * framePeriod));
        }
    }
    acquisition.axes = {{'c', channels}, {'t', plan.framesPerSlice}, {'z', plan.slices}, {'t', volumes}};
    return acquisition;
}

}  // namespace voxcast
