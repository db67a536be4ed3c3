#include "render/volume/reduction.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include "render/base/cancellation.h"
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

    void operator()(const RowBatch& batch) {
        const auto* values = reinterpret_cast<const Stored*>(batch.voxels.data());
        for (std::int64_t row = batch.firstRow, end = row + batch.rows; row < end;) {
            stopIfUnwanted();
            const std::int64_t y = row % size_[1];
            const std::int64_t rows = std::min(size_[1] - y, end - row);
            add({row / size_[1], y, y + rows, values});
            row += rows;
            values += rows * size_[0];
        }
    }

private:
    static constexpr bool kFloats = std::is_floating_point_v<Stored>;

    /// The rows of one plane from `top` to just before `bottom`.
    struct Band {
        std::int64_t z = 0;
        std::int64_t top = 0;
        std::int64_t bottom = 0;
        const Stored* values = nullptr;
    };

    /// A reduced row. It holds memory only while some, but not all, of its rows have been added.
    struct Row {
        /// Each block's total. Values are divided by the block's size as they are added, so that it cannot
        /// overflow.
        std::vector<double> sums;
        /// The number of values that count in each block. It is empty where all values do.
        std::vector<double> counts;
        std::int64_t rowsAdded = 0;
    };

    struct Plane {
        std::vector<Stored> voxels;
        std::vector<Row> rows;
        std::int64_t rowsAdded = 0;
    };

    [[nodiscard]] std::int64_t lengthOf(std::size_t axis, std::int64_t block) const {
        return std::min(factors_[axis], size_[axis] - block * factors_[axis]);
    }

    [[nodiscard]] std::int64_t middleOf(std::size_t axis, std::int64_t block) const {
        return std::min(block * factors_[axis] + factors_[axis] / 2, size_[axis] - 1);
    }

    void add(const Band& band) {
        const std::int64_t block = band.z / factors_[2];
        if (ids_ && band.z != middleOf(2, block)) return;
        Plane& plane = planes_[block];
        plane.voxels.resize(reduced_[0] * reduced_[1]);
        plane.rows.resize(reduced_[1]);
        const auto grain = static_cast<std::size_t>(kVoxelsPerTask / (size_[0] * factors_[1]) + 1);
        const tbb::blocked_range<std::int64_t> touched(band.top / factors_[1],
                                                       (band.bottom - 1) / factors_[1] + 1, grain);
        tbb::parallel_for(touched, [&](const auto& part) {
            std::vector<double> columns;
            for (std::int64_t y = part.begin(); y < part.end(); ++y) {
                Stored* const output = &plane.voxels[y * reduced_[0]];
                if (ids_) {
                    pickMiddles(band, y, output);
                    continue;
                }
                Row& row = plane.rows[y];
                addToRow(band, y, columns, row);
                if (row.rowsAdded == lengthOf(1, y) * lengthOf(2, block)) takeMeans(row, output);
            }
        });
        plane.rowsAdded += band.bottom - band.top;
        if (plane.rowsAdded < size_[1] * (ids_ ? 1 : lengthOf(2, block))) return;
        sink_({block, 1, std::as_bytes(std::span(plane.voxels))});
        planes_.erase(block);
    }

    void pickMiddles(const Band& band, std::int64_t y, Stored* output) const {
        const std::int64_t middle = middleOf(1, y);
        if (middle < band.top || middle >= band.bottom) return;
        const Stored* const values = band.values + (middle - band.top) * size_[0];
        for (std::int64_t x = 0; x < reduced_[0]; ++x) output[x] = values[middleOf(0, x)];
    }

    /// Adds what `termOf` makes of each value to its block's total. Whole rows are added first, into
    /// `columns`, which vector instructions can do.
    template <typename TermOf>
    void addUp(const Stored* values, std::int64_t rows, std::vector<double>& columns,
               std::vector<double>& totals, const TermOf& termOf) const {
        const std::int64_t width = size_[0];
        const std::int64_t factor = factors_[0];
        const std::int64_t blocks = reduced_[0];
        columns.assign(blocks * factor, 0);
        totals.resize(blocks);
        for (; rows > 0; --rows, values += width) {
            for (std::int64_t x = 0; x < width; ++x) columns[x] += termOf(values[x]);
        }
        for (std::int64_t offset = 0; offset < factor; ++offset) {
            for (std::int64_t x = 0; x < blocks; ++x) totals[x] += columns[x * factor + offset];
        }
    }

    void addToRow(const Band& band, std::int64_t y, std::vector<double>& columns, Row& row) const {
        const std::int64_t top = std::max(band.top, y * factors_[1]);
        const std::int64_t rows = std::min(band.bottom, (y + 1) * factors_[1]) - top;
        const Stored* const values = band.values + (top - band.top) * size_[0];
        const auto addCounting = [&](const auto& counts) {
            addUp(values, rows, columns, row.sums, [counts, weight = weight_](Stored value) {
                return counts(value) ? static_cast<double>(value) * weight : 0;
            });
            if (kFloats || padding_)
                addUp(values, rows, columns, row.counts,
                      [counts](Stored value) { return counts(value) ? 1.0 : 0; });
        };
        if (padding_) {
            addCounting(
                [padding = *padding_](Stored value) { return isFinite(value) && !padding.holds(value); });
        } else {
            addCounting([](Stored value) { return isFinite(value); });
        }
        row.rowsAdded += rows;
    }

    void takeMeans(Row& row, Stored* output) const {
        for (std::int64_t x = 0; x < reduced_[0]; ++x) {
            const double count =
                row.counts.empty() ? static_cast<double>(lengthOf(0, x) * row.rowsAdded) : row.counts[x];
            // A block of floats without a value becomes NaN, by the division.
            output[x] =
                toStored(!kFloats && count == 0 ? std::ceil(padding_->low) : row.sums[x] / (count * weight_));
        }
        row = {};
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
};

}  // namespace

RowSink reducingSink(const VolumeHeader& header, const Index3& size, const Index3& factors, bool ids,
                     PlaneSink sink) {
    return visitScalarType(header.type, [&]<typename Stored>(Stored) -> RowSink {
        return Reducer<Stored>(size, factors, ids, header.padding, std::move(sink));
    });
}

}  // namespace voxcast
