#include "measure/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "render/volume/levels.h"

namespace voxcast {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::size_t kBlockValues = 2048;
constexpr std::size_t kLargestCountTables = 64 << 20;

bool isFinite(double value) {
    return std::abs(value) < kInfinity;
}

/// Of finite values only.
struct Summary {
    double low = kInfinity;
    double high = -kInfinity;
    long double sum = 0;
    std::uint64_t count = 0;

    void merge(const Summary& other) {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
        sum += other.sum;
        count += other.count;
    }

    [[nodiscard]] std::optional<std::array<double, 2>> range() const {
        if (count == 0) return std::nullopt;
        return std::array{low, high};
    }
};

struct Channel {
    Summary summary;
    std::vector<std::uint64_t> histogram = std::vector<std::uint64_t>(kStatisticsBins);
};

/// The bin of a value within a summary's range, and kStatisticsBins for one that is not finite.
int binOf(double value, double low, double high) {
    // Halved, since the difference of two doubles can overflow.
    const double position = (value / 2 - low / 2) / (high / 2 - low / 2) * kStatisticsBins;
    // A constant volume gives NaN here, and its one value is the last bin's upper edge.
    const double bin = position < kStatisticsBins - 1 ? std::max(position, 0.0) : kStatisticsBins - 1;
    return static_cast<int>(isFinite(value) ? bin : kStatisticsBins);
}

Summary summarise(std::span<const double> values) {
    // Floating-point sums cannot be reordered, so vector instructions need these separate lanes.
    constexpr std::size_t kLanes = 32;
    // Exact, and keeps a lane of the largest doubles from overflowing.
    constexpr double kShrink = 1.0 / kBlockValues;
    std::array<double, kLanes> lows{};
    std::array<double, kLanes> highs{};
    std::array<double, kLanes> sums{};
    std::array<double, kLanes> counts{};
    lows.fill(kInfinity);
    highs.fill(-kInfinity);
    for (std::size_t start = 0; start < values.size(); start += kLanes) {
        const std::size_t lanes = std::min(kLanes, values.size() - start);
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            const double value = values[start + lane];
            const double asLow = isFinite(value) ? value : kInfinity;
            const double asHigh = isFinite(value) ? value : -kInfinity;
            lows[lane] = asLow < lows[lane] ? asLow : lows[lane];
            highs[lane] = asHigh > highs[lane] ? asHigh : highs[lane];
            sums[lane] += isFinite(value) ? value * kShrink : 0;
            counts[lane] += isFinite(value) ? 1 : 0;
        }
    }
    Summary summary;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
        summary.merge({lows[lane], highs[lane], static_cast<long double>(sums[lane]) / kShrink,
                       static_cast<std::uint64_t>(counts[lane])});
    }
    return summary;
}

void addToHistogram(std::span<const double> values, Channel& channel) {
    const double low = channel.summary.low;
    const double high = channel.summary.high;
    std::array<int, kBlockValues> bins;
    for (std::size_t i = 0; i < values.size(); ++i) bins[i] = binOf(values[i], low, high);
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (bins[i] < kStatisticsBins) ++channel.histogram[bins[i]];
    }
}

template <typename Stored>
std::span<const Stored> valuesIn(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const Stored*>(bytes.data()), bytes.size() / sizeof(Stored)};
}

/// Passes through all of a volume's values, and reports how far they have come.
class Scanner {
public:
    Scanner(const VolumeReader& reader, const ScanProgress& progress, int level)
        : reader_(reader), progress_(progress), level_(level) {}

    [[nodiscard]] const VolumeHeader& header() const { return reader_.header(); }

    /// One of `passes` that make up the whole.
    void scan(int passes, const ValueSink& sink) {
        const double bytes = static_cast<double>(voxelCount(header().levels[level_].size)) *
                             header().channels * header().timepoints *
                             static_cast<double>(byteSize(header().type));
        const ValueSink counted = [&](int channel, std::span<const std::byte> values) {
            sink(channel, values);
            done_ += static_cast<double>(values.size());
            // A reader that resamples hands over another number of values than its grid has.
            if (progress_) progress_(std::min(done_ / (bytes * passes), 1.0));
        };
        if (level_ == 0) return reader_.scan(counted);
        for (int time = 0; time < header().timepoints; ++time) {
            for (int channel = 0; channel < header().channels; ++channel) {
                reader_.read({level_, time, channel, {.size = header().levels[level_].size}},
                             [&](const PlaneBatch& batch) { counted(channel, batch.voxels); });
            }
        }
    }

private:
    const VolumeReader& reader_;
    const ScanProgress& progress_;
    int level_;
    double done_ = 0;
};

/// Calls `visit` with the channel and up to kBlockValues of its physical values at a time.
void scanPhysical(Scanner& scanner, const std::function<void(int, std::span<const double>)>& visit) {
    const VolumeHeader& header = scanner.header();
    scanner.scan(/*passes=*/2, [&](int channel, std::span<const std::byte> bytes) {
        visitScalarType(header.type,
                        [&, slope = header.slope, intercept = header.intercept]<typename Stored>(Stored) {
                            std::array<double, kBlockValues> block;
                            for (std::span<const Stored> rest = valuesIn<Stored>(bytes); !rest.empty();) {
                                const std::size_t count = std::min(rest.size(), kBlockValues);
                                for (std::size_t i = 0; i < count; ++i)
                                    block[i] = slope * static_cast<double>(rest[i]) + intercept;
                                visit(channel, std::span(block).first(count));
                                rest = rest.subspan(count);
                            }
                        });
    });
}

/// The first pass finds the ranges that the second one's bins divide.
std::vector<Channel> measureInTwoPasses(Scanner& scanner) {
    std::vector<Channel> channels(scanner.header().channels);
    scanPhysical(scanner,
                 [&](int channel, auto values) { channels.at(channel).summary.merge(summarise(values)); });
    scanPhysical(scanner, [&](int channel, auto values) { addToHistogram(values, channels.at(channel)); });
    return channels;
}

/// How often each 8- or 16-bit pattern occurs in a channel, from which all else follows.
template <typename Bits>
class CountTable {
public:
    static constexpr std::size_t kPatterns = std::size_t{1} << (8 * sizeof(Bits));
    /// Neighbours are often equal. With a counter each, their increments need not wait on one another.
    static constexpr std::size_t kLanes = 4 / sizeof(Bits);
    static constexpr std::size_t kBytes = kPatterns * kLanes * sizeof(std::uint64_t);

    void add(std::span<const Bits> values) {
        std::uint64_t* const counts = counts_.data();
        std::size_t i = 0;
        for (; i + kLanes <= values.size(); i += kLanes) {
            for (std::size_t lane = 0; lane < kLanes; ++lane) ++counts[values[i + lane] * kLanes + lane];
        }
        for (; i < values.size(); ++i) ++counts[values[i] * kLanes];
    }

    [[nodiscard]] Channel measure(const VolumeHeader& header) const {
        Channel channel;
        forEachValue(header, [&](double value, std::uint64_t count) {
            channel.summary.merge({value, value, static_cast<long double>(value) * count, count});
        });
        forEachValue(header, [&](double value, std::uint64_t count) {
            channel.histogram[binOf(value, channel.summary.low, channel.summary.high)] += count;
        });
        return channel;
    }

private:
    template <typename Visit>
    void forEachValue(const VolumeHeader& header, const Visit& visit) const {
        const bool isSigned = header.type == ScalarType::Int8 || header.type == ScalarType::Int16;
        for (std::size_t pattern = 0; pattern < kPatterns; ++pattern) {
            std::uint64_t count = 0;
            for (std::size_t lane = 0; lane < kLanes; ++lane) count += counts_[pattern * kLanes + lane];
            const double wrap = isSigned && pattern >= kPatterns / 2 ? kPatterns : 0;
            const double value = header.slope * (static_cast<double>(pattern) - wrap) + header.intercept;
            if (count > 0 && isFinite(value)) visit(value, count);
        }
    }

    std::vector<std::uint64_t> counts_ = std::vector<std::uint64_t>(kPatterns * kLanes);
};

template <typename Bits>
std::vector<Channel> measureByCounting(Scanner& scanner) {
    const VolumeHeader& header = scanner.header();
    if (header.channels * CountTable<Bits>::kBytes > kLargestCountTables) return measureInTwoPasses(scanner);
    std::vector<CountTable<Bits>> tables(header.channels);
    scanner.scan(/*passes=*/1, [&](int channel, std::span<const std::byte> bytes) {
        tables.at(channel).add(valuesIn<Bits>(bytes));
    });
    std::vector<Channel> channels;
    channels.reserve(tables.size());
    for (const CountTable<Bits>& table : tables) channels.push_back(table.measure(header));
    return channels;
}

std::vector<Channel> measure(Scanner& scanner) {
    const std::size_t bytes = byteSize(scanner.header().type);
    if (bytes == 1) return measureByCounting<std::uint8_t>(scanner);
    return bytes == 2 ? measureByCounting<std::uint16_t>(scanner) : measureInTwoPasses(scanner);
}

}  // namespace

Statistics computeStatistics(const VolumeReader& reader, const ScanProgress& progress, int level) {
    Scanner scanner(reader, progress, level);
    Statistics statistics{.approximate = level > 0};
    Summary whole;
    for (Channel& channel : measure(scanner)) {
        whole.merge(channel.summary);
        statistics.channels.push_back({channel.summary.range(), std::move(channel.histogram)});
    }
    statistics.range = whole.range();
    if (whole.count > 0) statistics.mean = static_cast<double>(whole.sum / whole.count);
    return statistics;
}

int quickStatisticsLevel(const VolumeHeader& header) {
    return finestFileLevel(header, 4 * kQuickVoxels / header.channels / header.timepoints);
}

}  // namespace voxcast
