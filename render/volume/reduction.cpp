#include "render/volume/reduction.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "render/volume/levels.h"

namespace voxcast {
namespace {

constexpr std::int64_t kVoxelsPerTask = 1 << 17;

/// Hands on each reduced plane as soon as it is complete.
template <typename Stored>
class Reducer {
public:
    Reducer(const Index3& size, const Index3& factors, bool ids, std::optional<Padding> padding,
            PlaneSink sink)
        : size_(size),
          factors_(factors),
          reduced_(reducedSize(size, factors)),
          weight_(1 / static_cast<double>(voxelCount(factors))),
          ids_(ids),
          padding_(padding),
          sink_(std::move(sink)) {}

    void operator()(const PlaneBatch& batch) {
        const auto* values = reinterpret_cast<const Stored*>(batch.voxels.data());
        for (std::int64_t z = batch.firstPlane; z < batch.firstPlane + batch.planes; ++z) {
            if (ids_) {
                pickMiddles(z, values);
            } else {
                addToMeans(z, values);
            }
            values += size_[0] * size_[1];
        }
    }

private:
    static constexpr bool kFloats = std::is_floating_point_v<Stored>;

    struct Plane {
        /// Each block's total. Values are divided by the block's size as they are added, so that it cannot
        /// overflow.
        std::vector<double> sums;
        /// The number of values that count in each block. It is empty where all values do.
        std::vector<double> counts;
        std::int64_t added = 0;
    };

    [[nodiscard]] std::int64_t lengthOf(std::size_t axis, std::int64_t block) const {
        return std::min(factors_[axis], size_[axis] - block * factors_[axis]);
    }

    [[nodiscard]] std::int64_t middleOf(std::size_t axis, std::int64_t block) const {
        return std::min(block * factors_[axis] + factors_[axis] / 2, size_[axis] - 1);
    }

    template <typename ValueAt>
    void handOn(std::int64_t z, const ValueAt& valueAt) {
        output_.resize(reduced_[0] * reduced_[1]);
        forRows([&](std::int64_t first, std::int64_t end) {
            for (std::int64_t y = first; y < end; ++y) {
                for (std::int64_t x = 0; x < reduced_[0]; ++x) output_[y * reduced_[0] + x] = valueAt(x, y);
            }
        });
        sink_({z, 1, std::as_bytes(std::span(output_))});
    }

    template <typename Work>
    void forRows(const Work& work) const {
        const auto grain = static_cast<std::size_t>(kVoxelsPerTask / (size_[0] * factors_[1]) + 1);
        tbb::parallel_for(tbb::blocked_range<std::int64_t>(0, reduced_[1], grain),
                          [&](const auto& rows) { work(rows.begin(), rows.end()); });
    }

    void pickMiddles(std::int64_t z, const Stored* values) {
        if (z != middleOf(2, z / factors_[2])) return;
        handOn(z / factors_[2], [&](std::int64_t x, std::int64_t y) {
            return values[middleOf(1, y) * size_[0] + middleOf(0, x)];
        });
    }

    /// Adds what `termOf` makes of each value to its block's total. Whole rows are added first, which
    /// vector instructions can do.
    template <typename TermOf>
    void addUp(const Stored* values, std::vector<double>& totals, const TermOf& termOf) const {
        totals.resize(reduced_[0] * reduced_[1]);
        forRows([&, width = size_[0], factor = factors_[0]](std::int64_t first, std::int64_t end) {
            std::vector<double> columns(reduced_[0] * factor);
            for (std::int64_t y = first; y < end; ++y) {
                std::ranges::fill(columns, 0);
                const Stored* row = values + y * factors_[1] * width;
                for (std::int64_t rows = lengthOf(1, y); rows > 0; --rows, row += width) {
                    for (std::int64_t x = 0; x < width; ++x) columns[x] += termOf(row[x]);
                }
                double* const total = &totals[y * reduced_[0]];
                for (std::int64_t offset = 0; offset < factor; ++offset) {
                    for (std::int64_t x = 0; x < reduced_[0]; ++x) total[x] += columns[x * factor + offset];
                }
            }
        });
    }

    void addToMeans(std::int64_t z, const Stored* values) {
        const std::int64_t block = z / factors_[2];
        Plane& plane = planes_[block];
        const auto addCounting = [&](const auto& counts) {
            addUp(values, plane.sums, [counts, weight = weight_](Stored value) {
                return counts(value) ? static_cast<double>(value) * weight : 0;
            });
            if (kFloats || padding_)
                addUp(values, plane.counts, [counts](Stored value) { return counts(value) ? 1.0 : 0; });
        };
        if (padding_) {
            addCounting(
                [padding = *padding_](Stored value) { return isFinite(value) && !padding.holds(value); });
        } else {
            addCounting([](Stored value) { return isFinite(value); });
        }
        if (++plane.added < lengthOf(2, block)) return;
        handOn(block, [&](std::int64_t x, std::int64_t y) {
            const std::int64_t index = y * reduced_[0] + x;
            const double count = plane.counts.empty()
                                     ? static_cast<double>(lengthOf(0, x) * lengthOf(1, y) * plane.added)
                                     : plane.counts[index];
            // A block of floats without a value becomes NaN, by the division.
            if (!kFloats && count == 0) return toStored(std::ceil(padding_->low));
            return toStored(plane.sums[index] / (count * weight_));
        });
        planes_.erase(block);
    }

    static bool isFinite(Stored value) {
        if constexpr (kFloats) return std::abs(value) < std::numeric_limits<Stored>::infinity();
        return true;
    }

    static Stored toStored(double mean) {
        if constexpr (kFloats) return static_cast<Stored>(mean);
        // Converted to a double, the largest 64-bit integer rounds up to a value that its type cannot hold.
        constexpr Stored kLargest = std::numeric_limits<Stored>::max();
        if (mean >= static_cast<double>(kLargest)) return kLargest;
        constexpr Stored kLeast = std::numeric_limits<Stored>::min();
        if (mean <= static_cast<double>(kLeast)) return kLeast;
        return static_cast<Stored>(mean + std::copysign(0.5, mean));
    }

    Index3 size_;
    Index3 factors_;
    Index3 reduced_;
    double weight_;
    bool ids_;
    std::optional<Padding> padding_;
    PlaneSink sink_;
    std::map<std::int64_t, Plane> planes_;
    std::vector<Stored> output_;
};

}  // namespace

PlaneSink reducingSink(const VolumeHeader& header, const Index3& size, const Index3& factors, bool ids,
                       PlaneSink sink) {
    if (factors == Index3{1, 1, 1}) return sink;
    return visitScalarType(header.type, [&]<typename Stored>(Stored) -> PlaneSink {
        return Reducer<Stored>(size, factors, ids, header.padding, std::move(sink));
    });
}

}  // namespace voxcast
