#include "formats/reader/time_axis.h"

#include <cmath>

#include <fmt/core.h>

#include "formats/io/text.h"

namespace voxcast::time_axis {

std::optional<double> secondsIn(std::string_view unit) {
    constexpr std::array<text::Spellings<double>, 8> kSeconds = {{
        {1e-12, "ps picosecond picoseconds"},
        {1e-9, "ns nsec nanosecond nanoseconds"},
        {1e-6, "us usec microsecond microseconds"},
        {1e-3, "ms msec millisecond milliseconds"},
        {1, "s sec secs second seconds"},
        {60, "min mins minute minutes"},
        {3600, "h hr hrs hour hours"},
        {86400, "d day days"},
    }};
    std::string word(text::trim(unit));
    for (const std::string_view micro : {"\u00b5", "\u03bc", "\xb5"}) {
        if (word.starts_with(micro)) word = 'u' + word.substr(micro.size());
    }
    // Keys lose their punctuation, which would make milliseconds of m/s.
    if (text::keyOf(word).size() != word.size()) return std::nullopt;
    return text::meaningOf(word, kSeconds);
}

std::vector<double> inSeconds(std::vector<double> values, std::string_view unit) {
    const std::optional<double> seconds = secondsIn(unit);
    if (!seconds) return {};
    for (double& value : values) {
        // Dividing by a whole number gives 0.3 s for 300 ms, where multiplying is off in the last digit.
        value = *seconds < 1 ? value / std::round(1 / *seconds) : value * *seconds;
        if (!std::isfinite(value)) return {};
    }
    return values;
}

std::vector<double> evenly(double start, double step, std::int64_t count, std::string_view unit) {
    // A header of a few bytes may claim billions of time points.
    constexpr std::int64_t kMostTimes = 1 << 20;
    if (count < 2 || count > kMostTimes || !(step > 0)) return {};
    std::vector<double> values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = start + step * static_cast<double>(i);
    return inSeconds(std::move(values), unit);
}

std::vector<double> sinceFirst(std::vector<double> values) {
    const double first = values.empty() ? 0 : values.front();
    for (double& value : values) value -= first;
    return values;
}

std::vector<double> ofPlusFrames(std::int64_t count,
                                 const std::function<std::string_view(const std::string& name)>& field) {
    // A volume that PLUS has reconstructed has the time stamp of one frame.
    if (count < 2) return {};
    std::vector<double> stamps;
    for (std::int64_t frame = 0; frame < count; ++frame) {
        const auto stamp = text::parse<double>(field(fmt::format("Seq_Frame{:04}_Timestamp", frame)));
        if (!stamp) return {};
        stamps.push_back(*stamp);
    }
    return inSeconds(sinceFirst(std::move(stamps)), "s");
}

}  // namespace voxcast::time_axis
