#include "render/volume/lattice.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "render/volume/levels.h"

namespace voxcast {
namespace {

constexpr std::int64_t kMostLatticePoints = 1 << 17;

/// Thins out the axis that has the most points, until they are few enough.
Index3 latticeStrides(const Index3& size) {
    Index3 strides{1, 1, 1};
    for (Index3 counts = size; voxelCount(counts) > kMostLatticePoints; counts = reducedSize(size, strides)) {
        std::int64_t& stride = strides[std::ranges::max_element(counts) - counts.begin()];
        stride += 1 + stride / 16;
    }
    return strides;
}

}  // namespace

Lattice::Lattice(const VolumeHeader& header, const Level& grid) : header_(header), voxels_(grid) {
    const Index3 strides = latticeStrides(grid.size);
    const Index3 counts = reducedSize(grid.size, strides);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t leftOver = grid.size[axis] - 1 - (counts[axis] - 1) * strides[axis];
        axes_[axis] = {leftOver / 2, strides[axis], counts[axis]};
    }
    points_.resize(voxelCount(counts), {NAN, {NAN, NAN, NAN}});
}

std::int64_t Lattice::Axis::pointAt(std::int64_t voxel) const {
    return voxel >= first && (voxel - first) % stride == 0 ? (voxel - first) / stride : -1;
}

void Lattice::add(const RowBatch& batch) {
    const std::size_t rowBytes = voxels_.size[0] * byteSize(header_.type);
    const std::int64_t height = voxels_.size[1];
    const std::int64_t end = batch.firstRow + batch.rows;
    for (std::int64_t z = batch.firstRow / height; z * height < end; ++z) {
        if (axes_[2].pointAt(z) < 0 && axes_[2].pointAt(z - 1) < 0) continue;
        for (std::int64_t row = std::max(batch.firstRow, z * height); row < std::min(end, (z + 1) * height);
             ++row)
            addRow(row - z * height, z, batch.voxels.data() + (row - batch.firstRow) * rowBytes);
    }
}

void Lattice::addRow(std::int64_t y, std::int64_t z, const std::byte* voxels) {
    const auto forPointsOfRow = [&](std::int64_t atY, std::int64_t atZ, const auto& visit) {
        const std::int64_t row = axes_[1].pointAt(atY);
        const std::int64_t plane = axes_[2].pointAt(atZ);
        if (row < 0 || plane < 0) return;
        Point* points = &points_[(plane * axes_[1].count + row) * axes_[0].count];
        for (std::int64_t i = 0; i < axes_[0].count; ++i)
            visit(points[i], axes_[0].first + i * axes_[0].stride);
    };
    forPointsOfRow(y, z, [&](Point& point, std::int64_t x) {
        point.value = valueAt(voxels, x);
        if (x + 1 < voxels_.size[0]) point.next[0] = valueAt(voxels, x + 1);
    });
    forPointsOfRow(y - 1, z, [&](Point& point, std::int64_t x) { point.next[1] = valueAt(voxels, x); });
    forPointsOfRow(y, z - 1, [&](Point& point, std::int64_t x) { point.next[2] = valueAt(voxels, x); });
}

double Lattice::valueAt(const std::byte* voxels, std::int64_t x) const {
    return visitScalarType(header_.type, [&]<typename Stored>(Stored stored) -> double {
        std::memcpy(&stored, voxels + x * sizeof(Stored), sizeof(Stored));
        const double value = header_.slope * static_cast<double>(stored) + header_.intercept;
        const bool padding = header_.padding && header_.padding->holds(stored);
        return std::isfinite(value) && !padding ? value : NAN;
    });
}

Level Lattice::grid() const {
    glm::dmat4 toVoxels(1);
    for (int axis = 0; axis < 3; ++axis) {
        toVoxels[axis][axis] = static_cast<double>(axes_[axis].stride);
        toVoxels[3][axis] = static_cast<double>(axes_[axis].first);
    }
    return {{axes_[0].count, axes_[1].count, axes_[2].count}, voxels_.indexToWorld * toVoxels};
}

}  // namespace voxcast
