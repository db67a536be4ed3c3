#pragma once

#include <array>
#include <vector>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// Picks a regular lattice of voxels, each with its next neighbours, out of one channel's rows as they stream
/// past. That shows what a histogram cannot: where values lie, and how they change from voxel to voxel.
class Lattice {
public:
    /// The values are physical, and NaN where there is no data or no such neighbour.
    struct Point {
        double value;
        /// The next voxel along x, along y and along z.
        std::array<double, 3> next;
    };

    /// It borrows `header`. `grid` is the level whose rows will be added.
    Lattice(const VolumeHeader& header, const Level& grid);

    void add(const RowBatch& batch);

    /// The points' own grid, in which each point stands for the block of voxels around it.
    [[nodiscard]] Level grid() const;
    /// The points are in the order of that grid's voxels.
    [[nodiscard]] const std::vector<Point>& points() const { return points_; }

private:
    void addRow(std::int64_t y, std::int64_t z, const std::byte* voxels);
    [[nodiscard]] double valueAt(const std::byte* voxels, std::int64_t x) const;

    /// The voxels that the lattice takes along one axis.
    struct Axis {
        std::int64_t first;
        std::int64_t stride;
        std::int64_t count;

        /// Returns the point that lies at that voxel, or -1.
        [[nodiscard]] std::int64_t pointAt(std::int64_t voxel) const;
    };

    const VolumeHeader& header_;
    Level voxels_;
    std::array<Axis, 3> axes_{};
    std::vector<Point> points_;
};

}  // namespace voxcast
