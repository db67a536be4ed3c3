#include "formats/zarr/coordinates.h"

#include <algorithm>
#include <cmath>

#include "formats/io/doubles.h"
#include "formats/io/text.h"
#include "formats/reader/geometry.h"
#include "formats/reader/time_axis.h"
#include "formats/zarr/zarr_tree.h"

namespace voxcast::zarr {
namespace {

/// Returns the physical values of an array of `count` numbers, or none if it is another array or lacks a
/// chunk.
std::vector<double> valuesOf(const Array& array, const ValueMeaning& meaning, std::int64_t count) {
    constexpr std::int64_t kMostValues = 1 << 20;
    const ArrayMetadata& metadata = array.metadata;
    if (metadata.shape != Extents{count} || std::max(count, metadata.chunkShape[0]) > kMostValues) return {};
    ChunkStore store(array);
    std::vector<double> values;
    for (std::int64_t chunk = 0; std::ssize(values) < count; ++chunk) {
        const std::int64_t length = metadata.chunkShape[0];
        std::vector<double> part;
        if (const auto stored = store.read({{chunk * length}, {length}}))
            part = doublesIn({stored->first, length * byteSize(metadata.type)}, metadata.type);
        // Writers leave out a chunk that holds only the fill value, as the first of a growing time axis may.
        if (part.empty() && chunk == 0 && std::min(count, length) == 1)
            part = doublesIn(std::span(metadata.fill).first(byteSize(metadata.type)), metadata.type);
        if (part.empty()) return {};
        for (const double stored : part) values.push_back(stored * meaning.scale + meaning.offset);
    }
    values.resize(count);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return {};
    return values;
}

/// Returns the unit in "hours since 1900-01-01" or "degrees_east".
std::string bareUnit(const std::string& unit) {
    return unit.starts_with("degree") ? "degrees" : unit.substr(0, unit.find(" since "));
}

/// Returns whether lengths along all the axes of space can be compared, which degrees and pascals cannot.
bool haveLikeUnits(const std::vector<NamedAxis>& axes, const AxisMap& map) {
    std::string common;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::string stated = map.arrayAxis[axis] ? axes[*map.arrayAxis[axis]].unit : "";
        const std::string unit = millimetresPer(stated) ? "mm" : stated;
        if (common.empty()) common = unit;
        if (!unit.empty() && unit != common) return false;
    }
    return true;
}

bool isEven(const std::vector<double>& values, double step) {
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::abs(values[i] - values[0] - step * static_cast<double>(i)) > 0.05 * std::abs(step))
            return false;
    }
    return true;
}

}  // namespace

Coordinates readCoordinates(const Source& folder, const Extents& shape, Attributes& attributes,
                            std::vector<PinnedFile>& files, std::vector<std::string>& warnings) {
    Coordinates coordinates(shape.size());
    if (attributes.dimensions.size() != shape.size() || attributes.axes.size() != shape.size())
        return coordinates;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::string& name = attributes.dimensions[axis];
        if (name.empty() || name.starts_with('.') ||
            name.find_first_of(std::string("/\0", 2)) != std::string::npos)
            continue;
        const Source node = folder.sibling(name);
        if (node.kind() != Source::Kind::Folder || !isNode(node)) continue;
        try {
            const Attributes own = readAttributes(node, files);
            if (!own.isArray) continue;
            coordinates[axis] = valuesOf(readArray(node, files), own.values, shape[axis]);
            if (coordinates[axis].empty()) continue;
            NamedAxis& named = attributes.axes[axis];
            named.unit = bareUnit(own.values.unit);
            if (time_axis::secondsIn(named.unit)) named.type = "time";
            if (own.values.unit.find(" since ") != std::string::npos)
                coordinates[axis] = time_axis::sinceFirst(std::move(coordinates[axis]));
        } catch (const Error& error) {
            // Coordinates that are no numbers, such as the names of channels, place nothing.
            if (error.kind() == ErrorKind::Unsupported) continue;
            if (error.kind() != ErrorKind::BadFile) throw;
            warnings.push_back(fmt::format("an axis's coordinates are ignored: {}", error.what()));
        }
    }
    return coordinates;
}

void applyCoordinates(const Coordinates& coordinates, const AxisMap& map, Attributes& attributes,
                      VolumeHeader& header) {
    const auto hasCoordinates = [&](const auto& at) { return at && !coordinates[*at].empty(); };
    if (const auto at = map.arrayAxis[kTimeAxis]; hasCoordinates(at) && header.timepoints > 1)
        header.times = time_axis::inSeconds(coordinates[*at], attributes.axes[*at].unit);

    if (std::ranges::none_of(std::span(map.arrayAxis).first(3), hasCoordinates)) return;
    const bool alike = haveLikeUnits(attributes.axes, map);
    if (!alike)
        header.warnings.emplace_back("its axes have units of different kinds: its spacing is taken for 1");
    std::vector<double> steps(coordinates.size(), 1);
    std::vector<double> starts(coordinates.size(), 0);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::optional<std::size_t> at = map.arrayAxis[axis];
        if (!hasCoordinates(at)) continue;
        const std::vector<double>& values = coordinates[*at];
        const double step =
            (values.back() - values.front()) / std::max(static_cast<double>(values.size()) - 1, 1.0);
        if (!alike) {
            // The direction still counts, or a map whose latitudes fall would be mirrored.
            attributes.axes[*at].unit.clear();
            steps[*at] = step < 0 ? -1 : 1;
            continue;
        }
        starts[*at] = values.front();
        if (step != 0) steps[*at] = step;
        if (isEven(values, step)) continue;
        header.warnings.push_back(fmt::format("its coordinates along {} are uneven: their mean step is used",
                                              text::excerpt(attributes.dimensions[*at])));
    }
    attributes.datasets = {{.toWorld = scaling(steps, starts)}};
}

}  // namespace voxcast::zarr
