#include "formats/image_folder/plane_names.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/image_folder/numbered_names.h"
#include "formats/image_folder/slice_numbering.h"
#include "formats/io/text.h"
#include "formats/reader/image_file.h"

namespace voxcast {
namespace {

/// Says which of the numbers in a family's names count through z, channels and time.
struct Counters {
    std::optional<std::size_t> z;
    std::optional<std::size_t> channel;
    std::optional<std::size_t> time;
    /// The remaining numbers that vary, which tell one volume from another.
    std::vector<std::size_t> others;
};

bool namesIllustrations(const std::vector<std::string>& words) {
    return text::isAmong(
        words.front(), "screenshot screenshotfrom bildschirmfoto fig figs figure plot chart icon logo photo");
}

std::set<std::int64_t> valuesOf(const NameFamily& family, std::optional<std::size_t> field) {
    std::set<std::int64_t> values;
    for (const NumberedName& file : family) values.insert(field ? file.numbers[*field] : 0);
    return values;
}

Counters findCounters(const NameFamily& family) {
    std::vector<std::size_t> varying;
    std::map<std::size_t, std::size_t> distinct;
    for (std::size_t field = 0; field < family.front().numbers.size(); ++field) {
        distinct[field] = valuesOf(family, field).size();
        if (distinct[field] > 1) varying.push_back(field);
    }
    const auto take = [&](std::string_view labels) -> std::optional<std::size_t> {
        const auto found = std::ranges::find_if(
            varying, [&](std::size_t field) { return hasLabel(family.front().words[field], labels); });
        if (found == varying.end()) return std::nullopt;
        const std::size_t field = *found;
        varying.erase(found);
        return field;
    };
    Counters counters;
    counters.channel = take(varying.size() > 1 ? "c ch chan channel w" : "ch chan channel");
    counters.z = take("z slice plane section");
    if (varying.size() > (counters.z ? 0 : 1)) counters.time = take("t tp time");
    if (!counters.z && !varying.empty()) {
        // z is the last number, unless an earlier number has more values and either differs in every file or
        // leaves the last few enough to be channels.
        const auto widest =
            std::ranges::max_element(varying, {}, [&](std::size_t field) { return distinct[field]; });
        const std::size_t last = distinct[varying.back()];
        const bool earlier = distinct[*widest] > last && (distinct[*widest] == family.size() ||
                                                          std::cmp_less_equal(last, kUsualChannels));
        const auto chosen = earlier ? widest : varying.end() - 1;
        counters.z = *chosen;
        varying.erase(chosen);
    }
    // A number that changes with most files, such as a position or the time of day, tells no volumes apart.
    const std::size_t planes = counters.z ? distinct[*counters.z] : 0;
    std::erase_if(varying,
                  [&](std::size_t field) { return planes == family.size() && 2 * distinct[field] > planes; });
    counters.others = varying;
    return counters;
}

std::int64_t numberOf(const NumberedName& file, std::optional<std::size_t> field) {
    return field ? file.numbers[*field] : 0;
}

/// The names' slice numbers for each time and channel.
using Series = std::map<std::pair<std::int64_t, std::int64_t>, std::set<std::int64_t>>;

Series seriesOf(const NameFamily& family, const Counters& counters) {
    Series series;
    for (const NumberedName& file : family)
        series[{numberOf(file, counters.time), numberOf(file, counters.channel)}].insert(
            numberOf(file, counters.z));
    return series;
}

/// Returns whether every channel and time starts and ends at the same slice, has most slices, and has none
/// twice.
bool isOneGrid(const NameFamily& family, const Counters& counters) {
    const std::set<std::int64_t> all = valuesOf(family, counters.z);
    const Series series = seriesOf(family, counters);
    std::size_t distinct = 0;
    for (const auto& [which, numbers] : series) {
        if (*numbers.begin() != *all.begin() || *numbers.rbegin() != *all.rbegin() ||
            2 * numbers.size() < all.size())
            return false;
        distinct += numbers.size();
    }
    return distinct == family.size() && series.size() == valuesOf(family, counters.channel).size() *
                                                             valuesOf(family, counters.time).size();
}

std::string patternOf(const NameFamily& family) {
    const NumberedName& first = family.front();
    std::string pattern = first.words.front();
    for (std::size_t field = 0; field < first.numbers.size(); ++field) {
        pattern +=
            valuesOf(family, field).size() > 1 ? "N" : first.notations[field].spell(first.numbers[field]);
        pattern += first.words[field + 1];
    }
    return pattern;
}

/// Drops a file such as 2024.tif beside 1.tif to 10.tif.
void dropStraggler(NameFamily& family, std::size_t z, std::vector<std::string>& warnings) {
    constexpr std::int64_t kLeastRun = 4;
    constexpr std::int64_t kFar = 1000;
    const std::set<std::int64_t> numbers = valuesOf(family, z);
    const std::int64_t run = std::ssize(numbers) - 1;
    if (run < kLeastRun || numbers.size() != family.size()) return;
    const std::int64_t last = *numbers.rbegin();
    const std::int64_t before = *std::next(numbers.rbegin());
    if (before - *numbers.begin() != run - 1 || last - before <= std::max(kFar, run)) return;
    const auto straggler =
        std::ranges::find(family, last, [&](const NumberedName& file) { return file.numbers[z]; });
    warnings.push_back(
        fmt::format("{} is numbered far from the slices, and is left out", text::excerpt(straggler->name)));
    family.erase(straggler);
}

/// Gives each plane of each channel and time its file, or else the nearest. The files are in that order.
void fillPlanes(const Series& series, const SliceNumbering& numbering, PlaneSequence& sequence) {
    std::size_t file = 0;
    for (const auto& [which, numbers] : series) {
        std::int64_t next = 0;
        for (const std::int64_t number : numbers) {
            const std::int64_t plane = numbering.planes.at(number);
            for (std::int64_t missing = next; missing < plane; ++missing)
                sequence.planes.push_back(
                    {missing - next < plane - missing ? file - 1 : file, /*standsIn=*/true});
            sequence.planes.push_back({file++});
            next = plane + 1;
        }
    }
}

void addSequence(NameFamily family, const Counters& counters, std::vector<PlaneSequence>& sequences) {
    PlaneSequence sequence{.pattern = patternOf(family)};
    if (counters.z) dropStraggler(family, *counters.z, sequence.warnings);
    const Notation notation = counters.z ? family.front().notations[*counters.z] : Notation();
    const std::set<std::int64_t> numbers = valuesOf(family, counters.z);
    const std::optional<SliceNumbering> numbering = placeSlices(numbers, notation, sequence.warnings);
    if (family.size() < 2 || !numbering) return;
    if (notation.doubt) sequence.warnings.emplace_back(notation.doubt);
    std::ranges::stable_sort(family, {}, [&](const NumberedName& file) {
        return std::array{numberOf(file, counters.time), numberOf(file, counters.channel),
                          numberOf(file, counters.z)};
    });
    if (isOneGrid(family, counters)) {
        const Series series = seriesOf(family, counters);
        fillPlanes(series, *numbering, sequence);
        sequence.step = numbering->step;
        if (family.size() < series.size() * numbers.size())
            sequence.warnings.emplace_back(
                "some channels or time points lack slices, for which the nearest stand in");
    } else {
        sequence.warnings.emplace_back("several files have the same slice number");
        for (std::size_t file = 0; file < family.size(); ++file) sequence.planes.push_back({file});
    }
    const std::int64_t channels = std::ssize(valuesOf(family, counters.channel));
    const std::int64_t times = std::ssize(valuesOf(family, counters.time));
    sequence.axes = {{AxisRole::Space, std::ssize(sequence.planes) / channels / times},
                     {AxisRole::Channel, channels},
                     {AxisRole::Time, times}};
    for (NumberedName& file : family) sequence.names.push_back(std::move(file.name));
    sequences.push_back(std::move(sequence));
}

std::vector<NameFamily> splitBy(const NameFamily& family, const std::vector<std::size_t>& fields) {
    std::map<std::vector<std::int64_t>, NameFamily> byNumbers;
    for (const NumberedName& file : family) {
        std::vector<std::int64_t> numbers;
        numbers.reserve(fields.size());
        for (const std::size_t field : fields) numbers.push_back(file.numbers[field]);
        byNumbers[numbers].push_back(file);
    }
    std::vector<NameFamily> parts;
    parts.reserve(byNumbers.size());
    for (auto& [numbers, part] : byNumbers) parts.push_back(std::move(part));
    return parts;
}

}  // namespace

std::vector<PlaneSequence> findPlaneSequences(const std::vector<std::string>& names) {
    std::vector<PlaneSequence> sequences;
    for (const NameFamily& family : findNameFamilies(names)) {
        if (namesIllustrations(family.front().words)) continue;
        const Counters counters = findCounters(family);
        for (NameFamily& volume : splitBy(family, counters.others)) {
            if (isOneGrid(volume, counters)) {
                addSequence(std::move(volume), counters, sequences);
                continue;
            }
            // Channels or times that cover other slices become volumes of their own.
            std::vector<std::size_t> fields;
            if (counters.channel) fields.push_back(*counters.channel);
            if (counters.time) fields.push_back(*counters.time);
            for (NameFamily& part : splitBy(volume, fields))
                addSequence(std::move(part), {.z = counters.z}, sequences);
        }
    }
    return sequences;
}

}  // namespace voxcast
