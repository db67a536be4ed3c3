#pragma once

#include <functional>
#include <vector>

#include "render/backend/backend.h"
#include "render/look/value_summary.h"
#include "render/volume/volume_reader.h"

namespace voxcast {

/// Texels that can be counted into the bins of any range.
struct CountedValues {
    kernels::ValueRange range;
    bool integers = false;
    std::function<Histogram(kernels::ValueRange)> histogram;
};

ValueSummary summarise(const CountedValues& values, const ValueMapping& mapping);

/// Summarises voxels as they stream past, in a few megabytes. The range is exact; of very many voxels,
/// the histogram takes an even sample.
class ValueSurvey {
public:
    ValueSurvey(const VolumeHeader& header, const Index3& size);

    void add(const PlaneBatch& batch);
    [[nodiscard]] ValueSummary summary() const;

private:
    template <typename Stored>
    void addValues(std::span<const Stored> values, std::int64_t firstIndex);

    const VolumeHeader& header_;
    std::int64_t planeVoxels_;
    std::int64_t stride_;
    kernels::ValueRange range_;
    /// How often each integer texel occurs; or else the float texels themselves.
    std::vector<std::uint64_t> counts_;
    std::vector<float> sample_;
};

}  // namespace voxcast
