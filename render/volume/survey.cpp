#include "render/volume/survey.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <mutex>
#include <numeric>

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "render/volume/ct.h"

namespace voxcast {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNotANumber = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kBlockValues = 2048;
constexpr std::size_t kPartBytes = 1 << 20;
constexpr std::int64_t kMostSampled = 1 << 22;
/// A table for another core is not worth its memory for fewer values than this.
constexpr std::size_t kFewestValuesPerTable = 1 << 17;
/// Neighbouring voxels are often equal. They take turns between this many counters of their value, so that
/// their increments need not wait on one another.
template <typename Bits>
constexpr std::size_t kCountersPerPattern = 4 / sizeof(Bits);

bool isFinite(double value) {
    return std::abs(value) < kInfinity;
}

template <typename Stored>
std::span<const Stored> valuesIn(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const Stored*>(bytes.data()), bytes.size() / sizeof(Stored)};
}

/// Calls `work` on parts of `values` on all cores, and `merge` with each result, one call at a time.
template <typename Work, typename Merge>
void inParts(std::span<const std::byte> values, const Work& work, const Merge& merge) {
    std::mutex merging;
    tbb::parallel_for(std::size_t{0}, values.size(), kPartBytes, [&](std::size_t start) {
        const auto result = work(values.subspan(start, std::min(kPartBytes, values.size() - start)));
        const std::lock_guard lock(merging);
        merge(result);
    });
}

/// Hands `visit` the stored values as doubles, a block at a time. A value becomes NaN if its physical value
/// is not finite.
void forEachBlock(const VolumeHeader& header, std::span<const std::byte> values,
                  const std::function<void(std::span<double>)>& visit) {
    visitScalarType(header.type,
                    [&, slope = header.slope, intercept = header.intercept]<typename Stored>(Stored) {
                        std::array<double, kBlockValues> block;
                        for (std::span<const Stored> rest = valuesIn<Stored>(values); !rest.empty();) {
                            const std::size_t count = std::min(rest.size(), kBlockValues);
                            for (std::size_t i = 0; i < count; ++i) {
                                const auto value = static_cast<double>(rest[i]);
                                block[i] = isFinite(slope * value + intercept) ? value : kNotANumber;
                            }
                            visit(std::span(block).first(count));
                            rest = rest.subspan(count);
                        }
                    });
}

ValueTotals totalsOfBlock(std::span<const double> values) {
    // Floating-point sums cannot be reordered, so vector instructions need this many separate totals.
    constexpr std::size_t kWays = 32;
    // Scaling by a power of two is exact, and keeps a sum of the largest doubles from overflowing.
    constexpr double kShrink = 1.0 / kBlockValues;
    std::array<double, kWays> lows{};
    std::array<double, kWays> highs{};
    std::array<double, kWays> sums{};
    std::array<double, kWays> counts{};
    lows.fill(kInfinity);
    highs.fill(-kInfinity);
    for (std::size_t start = 0; start < values.size(); start += kWays) {
        const std::size_t ways = std::min(kWays, values.size() - start);
        for (std::size_t way = 0; way < ways; ++way) {
            const double value = values[start + way];
            lows[way] = value < lows[way] ? value : lows[way];
            highs[way] = value > highs[way] ? value : highs[way];
            sums[way] += isFinite(value) ? value * kShrink : 0;
            counts[way] += isFinite(value) ? 1 : 0;
        }
    }
    ValueTotals totals;
    for (std::size_t way = 0; way < kWays; ++way) {
        totals.add({lows[way], highs[way], static_cast<long double>(sums[way]) / kShrink,
                    static_cast<std::uint64_t>(counts[way])});
    }
    return totals;
}

std::size_t patternsOf(ScalarType type) {
    return std::size_t{1} << (8 * byteSize(type));
}

std::size_t countersPerPattern(ScalarType type) {
    return byteSize(type) == 1 ? kCountersPerPattern<std::uint8_t> : kCountersPerPattern<std::uint16_t>;
}

template <typename Bits>
void countPatterns(std::span<const Bits> patterns, std::uint64_t* counters) {
    constexpr std::size_t kCounters = kCountersPerPattern<Bits>;
    std::size_t i = 0;
    for (; i + kCounters <= patterns.size(); i += kCounters) {
        for (std::size_t turn = 0; turn < kCounters; ++turn)
            ++counters[patterns[i + turn] * kCounters + turn];
    }
    for (; i < patterns.size(); ++i) ++counters[patterns[i] * kCounters];
}

void countConverted(const VolumeHeader& header, std::span<const std::byte> values,
                    const ValueConversion& convert, Histogram& histogram) {
    const Histogram empty = histogram.emptyCopy();
    const auto count = [&](std::span<const std::byte> part) {
        Histogram own = empty;
        forEachBlock(header, part, [&](std::span<double> block) {
            convert(block);
            own.add(block);
        });
        return own;
    };
    inParts(values, count, [&](const Histogram& counted) { histogram.add(counted); });
}

ValueConversion toPhysical(const VolumeHeader& header) {
    return [slope = header.slope, intercept = header.intercept](std::span<double> values) {
        for (double& value : values) value = slope * value + intercept;
    };
}

}  // namespace

void ValueTotals::add(const ValueTotals& other) {
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    sum += other.sum;
    count += other.count;
}

std::optional<std::array<double, 2>> ValueTotals::range() const {
    if (count == 0) return std::nullopt;
    return std::array{low, high};
}

Survey::Survey(const VolumeHeader& header, const Index3& size, std::size_t mostBytes) : header_(header) {
    const std::int64_t values = voxelCount(size);
    const std::size_t valueBytes = byteSize(header.type);
    if (valueBytes <= 2) {
        const std::size_t tableBytes =
            patternsOf(header.type) * countersPerPattern(header.type) * sizeof(std::uint64_t);
        mostTables_ = std::min<std::size_t>(mostBytes / tableBytes, tbb::this_task_arena::max_concurrency());
        if (mostTables_ > 0) return;
    }
    if (const auto mostValues = static_cast<std::int64_t>(mostBytes / valueBytes); values > mostValues) {
        stride_ = (values - 1) / std::min(mostValues, kMostSampled) + 1;
        // A stride with a factor in common with the plane's size would meet the same columns again and again.
        while (std::gcd(stride_, size[0] * size[1]) > 1) ++stride_;
    }
    kept_.reserve((values / stride_ + 1) * valueBytes);
}

void Survey::add(std::span<const std::byte> values, std::int64_t firstIndex) {
    if (mostTables_ == 0) return keep(values, firstIndex);
    if (byteSize(header_.type) == 1) return count(valuesIn<std::uint8_t>(values));
    count(valuesIn<std::uint16_t>(values));
}

template <typename Bits>
void Survey::count(std::span<const Bits> patterns) {
    const std::size_t parts =
        std::clamp<std::size_t>(patterns.size() / kFewestValuesPerTable, 1, mostTables_);
    while (tables_.size() < parts) tables_.emplace_back(patternsOf(header_.type) * kCountersPerPattern<Bits>);
    tbb::parallel_for(std::size_t{0}, parts, [&](std::size_t part) {
        const std::size_t first = patterns.size() * part / parts;
        const std::size_t end = patterns.size() * (part + 1) / parts;
        countPatterns(patterns.subspan(first, end - first), tables_[part].data());
    });
}

void Survey::keep(std::span<const std::byte> values, std::int64_t firstIndex) {
    const auto total = [&](std::span<const std::byte> part) {
        ValueTotals totals;
        forEachBlock(header_, part, [&](std::span<double> block) { totals.add(totalsOfBlock(block)); });
        return totals;
    };
    inParts(values, total, [&](const ValueTotals& totals) { totals_.add(totals); });

    if (!keepsOnlyASample()) {
        kept_.insert(kept_.end(), values.begin(), values.end());
        return;
    }
    const std::size_t valueBytes = byteSize(header_.type);
    const std::size_t firstKept = (stride_ - firstIndex % stride_) % stride_;
    for (std::size_t at = firstKept * valueBytes; at < values.size(); at += stride_ * valueBytes) {
        const std::span value = values.subspan(at, valueBytes);
        kept_.insert(kept_.end(), value.begin(), value.end());
    }
}

template <typename Visit>
void Survey::forEachCounted(const Visit& visit) const {
    if (tables_.empty()) return;
    const bool isSigned = header_.type == ScalarType::Int8 || header_.type == ScalarType::Int16;
    const std::size_t patterns = patternsOf(header_.type);
    const std::size_t counters = countersPerPattern(header_.type);
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
        std::uint64_t times = 0;
        for (const std::vector<std::uint64_t>& table : tables_) {
            const std::uint64_t* own = &table[pattern * counters];
            times = std::accumulate(own, own + counters, times);
        }
        const std::size_t wrap = isSigned && pattern >= patterns / 2 ? patterns : 0;
        const double value = static_cast<double>(pattern) - static_cast<double>(wrap);
        if (times > 0 && isFinite(header_.slope * value + header_.intercept)) visit(value, times);
    }
}

ValueTotals Survey::storedTotals() const {
    ValueTotals totals = totals_;
    forEachCounted([&](double value, std::uint64_t times) {
        totals.add({value, value, static_cast<long double>(value) * times, times});
    });
    return totals;
}

template <typename Visit>
void Survey::forEachDatum(const Visit& visit) const {
    const auto visitData = [&](double value, std::uint64_t times) {
        if (isFinite(value) && !(header_.padding && header_.padding->holds(value))) visit(value, times);
    };
    forEachCounted(visitData);
    forEachBlock(header_, kept_, [&](std::span<double> block) {
        for (const double value : block) visitData(value, 1);
    });
}

ValueTotals Survey::dataTotals() const {
    if (!header_.padding) return storedTotals();
    ValueTotals totals;
    forEachDatum([&](double value, std::uint64_t times) {
        totals.add({value, value, static_cast<long double>(value) * times, times});
    });
    return totals;
}

double Survey::leastPositive() const {
    // Positive doubles are in the order of their bits. Taking 1 away puts zero after them, with the negative
    // ones, so the search needs no branch on a sign, which in signed data could not be predicted.
    const auto orderOf = [](double value) { return std::bit_cast<std::uint64_t>(value) - 1; };
    std::uint64_t least = orderOf(kInfinity);
    forEachDatum([&](double stored, std::uint64_t /*times*/) {
        least = std::min(least, orderOf(header_.slope * stored + header_.intercept));
    });
    return std::bit_cast<double>(least + 1);
}

void Survey::countInto(Histogram& histogram, const ValueConversion& convert) const {
    countConverted(header_, kept_, convert, histogram);
    forEachCounted([&](double value, std::uint64_t times) {
        convert({&value, 1});
        histogram.add(value, times);
    });
}

ChannelStatistics Survey::statistics() const {
    const ValueTotals stored = storedTotals();
    if (stored.count == 0) return {.histogram = emptyHistogramOver({})};
    std::array ends{stored.low, stored.high};
    toPhysical(header_)(ends);
    const long double sum =
        header_.slope * stored.sum + static_cast<long double>(header_.intercept) * stored.count;
    ChannelStatistics statistics{{std::ranges::min(ends), std::ranges::max(ends), sum, stored.count}};
    statistics.water = water();
    statistics.logHistogram = logHistogram(statistics.totals);
    if (!keepsOnlyASample())
        countInto(statistics.histogram.emplace(emptyHistogramOver(statistics.totals)), toPhysical(header_));
    return statistics;
}

std::optional<LogHistogram> Survey::logHistogram(const ValueTotals& totals) const {
    if (totals.low < 0 || 20 * totals.sum >= static_cast<long double>(totals.high) * totals.count)
        return std::nullopt;
    const double least = totals.low > 0 ? totals.low : leastPositive();
    if (!(totals.high > 1000 * least)) return std::nullopt;
    Histogram histogram(std::log(least), std::log(totals.high), kStatisticsBins);
    countInto(histogram, [physical = toPhysical(header_)](std::span<double> values) {
        physical(values);
        for (double& value : values) value = std::log(value);
    });
    return LogHistogram{{least, totals.high}, histogram.counts()};
}

std::optional<double> Survey::water() const {
    return waterOf(header_, [this](Histogram& histogram, double low, double high) {
        countInto(histogram, [&](std::span<double> values) {
            for (double& value : values) {
                const bool padding = header_.padding && header_.padding->holds(value);
                value =
                    padding ? kNotANumber : std::clamp(header_.slope * value + header_.intercept, low, high);
            }
        });
    });
}

Histogram emptyHistogramOver(const ValueTotals& totals) {
    return {totals.low, totals.high, kStatisticsBins};
}

void countPhysicalValues(const VolumeHeader& header, std::span<const std::byte> values,
                         Histogram& histogram) {
    countConverted(header, values, toPhysical(header), histogram);
}

}  // namespace voxcast
