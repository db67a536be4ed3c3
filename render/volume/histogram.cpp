#include "render/volume/histogram.h"

#include <algorithm>
#include <array>

namespace voxcast {
namespace {

constexpr int kNoBin = -1;

int binOf(double value, double low, double high, double bins) {
    // The values are halved first, since the difference of two doubles can overflow.
    const double position = (value / 2 - low / 2) / (high / 2 - low / 2) * bins;
    // A range of one value gives NaN here, and that value is the last bin's upper edge.
    const double bin = position < bins - 1 ? position : bins - 1;
    return static_cast<int>(((value >= low) & (value <= high)) ? bin : kNoBin);
}

}  // namespace

void Histogram::add(double value, std::uint64_t times) {
    const int bin = binOf(value, low_, high_, static_cast<double>(counts_.size()));
    if (bin != kNoBin) counts_[bin] += times;
}

void Histogram::add(std::span<const double> values) {
    const auto binCount = static_cast<double>(counts_.size());
    // Finding the bins is a loop of its own, so that it can use vector instructions.
    std::array<int, 512> bins;
    for (std::size_t start = 0; start < values.size(); start += bins.size()) {
        const std::size_t count = std::min(bins.size(), values.size() - start);
        for (std::size_t i = 0; i < count; ++i) bins[i] = binOf(values[start + i], low_, high_, binCount);
        for (std::size_t i = 0; i < count; ++i) {
            if (bins[i] != kNoBin) ++counts_[bins[i]];
        }
    }
}

void Histogram::add(const Histogram& other) {
    for (std::size_t bin = 0; bin < counts_.size(); ++bin) counts_[bin] += other.counts_[bin];
}

}  // namespace voxcast
