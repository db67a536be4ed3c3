#include "render/look/value_survey.h"

#include <numeric>

#include "render/look/texels.h"

namespace voxcast {
namespace {

constexpr std::int64_t kMostCounted = 1 << 27;
constexpr std::int64_t kMostSampled = 1 << 22;

}  // namespace

ValueSurvey::ValueSurvey(const VolumeHeader& header, const Index3& size)
    : header_(header),
      planeVoxels_(size[0] * size[1]),
      stride_((voxelCount(size) - 1) / (byteSize(header.type) <= 2 ? kMostCounted : kMostSampled) + 1),
      counts_(byteSize(header.type) <= 2 ? std::size_t{1} << (8 * byteSize(header.type)) : 0) {
    // Otherwise it would meet the same columns in every row or plane.
    while (std::gcd(stride_, planeVoxels_) > 1) ++stride_;
}

template <typename Stored>
void ValueSurvey::addValues(std::span<const Stored> values, std::int64_t firstIndex) {
    using Texel = TexelFor<Stored>;
    Texel low = std::numeric_limits<Texel>::max();
    Texel high = std::numeric_limits<Texel>::lowest();
    for (const Stored value : values) {
        const Texel texel = toTexel(value);
        low = texel < low ? texel : low;
        high = texel > high ? texel : high;
    }
    if (low <= high) range_.include({static_cast<float>(low), static_cast<float>(high)});

    for (std::int64_t i = (stride_ - firstIndex % stride_) % stride_; i < std::ssize(values); i += stride_) {
        if constexpr (std::is_integral_v<Texel>) {
            ++counts_[toTexel(values[i])];
        } else {
            sample_.push_back(toTexel(values[i]));
        }
    }
}

void ValueSurvey::add(const PlaneBatch& batch) {
    visitScalarType(header_.type, [&]<typename Stored>(Stored) {
        addValues<Stored>(
            {reinterpret_cast<const Stored*>(batch.voxels.data()), batch.voxels.size() / sizeof(Stored)},
            batch.firstPlane * planeVoxels_);
    });
}

ValueSummary ValueSurvey::summary() const {
    const auto histogramOf = [this](kernels::ValueRange range) {
        Histogram histogram{};
        const auto count = [&](float texel, std::uint64_t times) {
            if (const int bin = kernels::histogramBin(texel, range); bin >= 0) histogram[bin] += times;
        };
        for (std::size_t texel = 0; texel < counts_.size(); ++texel)
            count(static_cast<float>(texel), counts_[texel]);
        for (const float texel : sample_) count(texel, 1);
        // A sample may have missed both.
        for (const float end : {range_.low, range_.high}) count(end, stride_ > 1 ? 1 : 0);
        return histogram;
    };
    return summarise({range_, !counts_.empty(), histogramOf}, texelMappingOf(header_));
}

}  // namespace voxcast
