#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace voxcast {

/// How a sample of values is distributed. An empty sample counts as a single zero.
class Quantiles {
public:
    Quantiles() = default;

    explicit Quantiles(std::span<const double> sorted) {
        if (sorted.empty()) return;
        values_.resize(std::min(sorted.size(), kMost));
        for (std::size_t i = 0; i < values_.size(); ++i)
            values_[i] = sorted[i * (sorted.size() - 1) / std::max<std::size_t>(1, values_.size() - 1)];
    }

    /// Returns the value that this share of the sample lies below.
    [[nodiscard]] double at(double share) const {
        return values_[std::lround(share * static_cast<double>(values_.size() - 1))];
    }

    /// Does the same among the values above `floor`.
    [[nodiscard]] double above(double floor, double share) const {
        return at(std::lerp(1 - shareAbove(floor), 1.0, share));
    }

    [[nodiscard]] double shareAbove(double value) const {
        return static_cast<double>(values_.end() - std::ranges::upper_bound(values_, value)) /
               static_cast<double>(values_.size());
    }

    /// The sample's values, or evenly chosen ones where there were more than a few thousand.
    [[nodiscard]] const std::vector<double>& values() const { return values_; }

private:
    static constexpr std::size_t kMost = 2049;

    std::vector<double> values_{0};
};

}  // namespace voxcast
