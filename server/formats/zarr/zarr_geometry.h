#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formats/zarr/array_metadata.h"
#include "formats/zarr/attributes.h"

namespace voxcast::zarr {

/// A volume has five axes: three of space, the fastest first, and then channels and time.
inline constexpr std::size_t kChannelAxis = 3;
inline constexpr std::size_t kTimeAxis = 4;
inline constexpr std::size_t kVolumeAxes = 5;

/// A number for each of a volume's axes.
using Index5 = std::array<std::int64_t, kVolumeAxes>;

/// Maps each axis of a volume to an axis of its array. The array's other axes have size 1.
struct AxisMap {
    std::array<std::optional<std::size_t>, kVolumeAxes> arrayAxis;
    /// The world axis that each axis of space runs along.
    std::array<int, 3> worldAxis{0, 1, 2};

    [[nodiscard]] Index5 pick(const Extents& extents, std::int64_t missing = 1) const;
};

/// Maps the axes by their names and types. Where those are missing it guesses from the shape, and warns of
/// what it takes for channels or time.
AxisMap mapAxes(const Source& source, const std::vector<NamedAxis>& axes, const Extents& shape,
                std::vector<std::string>& warnings);

/// Sets the header's unit, and returns the factor that converts each axis of space to that unit.
glm::dvec3 unifyUnits(const std::vector<NamedAxis>& axes, const AxisMap& map, VolumeHeader& header);

/// Places the level of `shape` in a pyramid whose finest level has `fullShape`. `map` is of the arrays' axes,
/// and `world` and `unitFactors` are of the axes that the dataset's transformation leads to.
Level placeLevel(const Source& source, const Dataset& dataset, const AxisMap& map, const AxisMap& world,
                 const Extents& shape, const Extents& fullShape, const glm::dvec3& unitFactors);

/// Returns the times of a dataset that placeLevel() has accepted, if the world's time axis has a unit.
std::vector<double> timesOf(const Dataset& dataset, const AxisMap& map, const AxisMap& world,
                            const std::vector<NamedAxis>& worldAxes, int timepoints);

}  // namespace voxcast::zarr
