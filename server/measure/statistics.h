#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "render/volume/volume_reader.h"

namespace voxcast {

inline constexpr int kStatisticsBins = 256;

struct ChannelStatistics {
    /// Empty where no value is finite.
    std::optional<std::array<double, 2>> range;
    /// kStatisticsBins equal bins over `range`; the last includes its upper edge.
    std::vector<std::uint64_t> histogram;
};

/// Of the finite physical values, over all time points.
struct Statistics {
    std::optional<std::array<double, 2>> range;
    std::optional<double> mean;
    std::vector<ChannelStatistics> channels;
    /// Whether they are those of a coarse level.
    bool approximate = false;
};

/// Is told the fraction that is done, and stops the work by throwing.
using ScanProgress = std::function<void(double fraction)>;

/// Streams every voxel of one of the file's levels through the processor. Those of level 0 are exact.
Statistics computeStatistics(const VolumeReader& reader, const ScanProgress& progress = {}, int level = 0);

/// The finest of the file's levels that is quick to go through, with all its channels and times.
int quickStatisticsLevel(const VolumeHeader& header);

}  // namespace voxcast
