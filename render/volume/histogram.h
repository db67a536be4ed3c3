#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace voxcast {

/// Counts values in equal bins from `low` to `high`, the last of which includes its upper edge. Values
/// outside that range, and NaN, are left out.
class Histogram {
public:
    Histogram(double low, double high, int bins) : low_(low), high_(high), counts_(bins) {}

    void add(double value, std::uint64_t times);
    void add(std::span<const double> values);
    /// `other` must have the same bins.
    void add(const Histogram& other);

    /// A histogram with the same bins and no values.
    [[nodiscard]] Histogram emptyCopy() const { return {low_, high_, static_cast<int>(counts_.size())}; }
    [[nodiscard]] const std::vector<std::uint64_t>& counts() const { return counts_; }

private:
    double low_;
    double high_;
    std::vector<std::uint64_t> counts_;
};

}  // namespace voxcast
