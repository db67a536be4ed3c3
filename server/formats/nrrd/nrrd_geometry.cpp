#include "formats/nrrd/nrrd_geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/io/text.h"
#include "formats/reader/geometry.h"
#include "formats/reader/time_axis.h"

namespace voxcast {
namespace {

constexpr std::size_t kMostAxes = 16;

/// What the header says of one axis. An unknown number is NaN.
struct AxisFields {
    std::int64_t size = 1;
    std::string kind;
    std::optional<glm::dvec3> direction;
    double spacing = 0;
    double min = 0;
    double max = 0;
    std::string centering;
    std::string unit;
    std::string label;
    AxisRole role = AxisRole::Space;
};

/// Parses a vector, or returns nothing for "none". A fourth component, which is time, is dropped.
std::optional<glm::dvec3> parseVector(const NrrdHeader& nrrd, std::string_view name, std::string_view item) {
    if (item.empty() || text::lower(item) == "none") return std::nullopt;
    const std::vector<std::string> parts = text::split(item, "(,)");
    std::int64_t expected = std::ssize(parts);
    if (const std::string_view stated = nrrd.field("space dimension"); !stated.empty()) {
        expected = nrrd.integer("space dimension", stated);
    } else if (const std::string space = text::keyOf(nrrd.field("space")); !space.empty()) {
        expected = space.ends_with("time") || (space.size() == 4 && space.ends_with('t')) ? 4 : 3;
    }
    if (!item.starts_with('(') || parts.empty() || std::ssize(parts) != expected) {
        nrrd.source().reject("{} in \"{}\" is not a vector such as (1,0,0) that fits the space",
                             text::excerpt(item), name);
    }
    glm::dvec3 vector(0);
    for (int i = 0; i < 3 && i < expected; ++i) vector[i] = nrrd.number(name, parts[i]);
    // Some writers spell "none" as (nan,nan,nan).
    if (std::isnan(vector.x)) return std::nullopt;
    return vector;
}

std::vector<AxisFields> readAxes(const NrrdHeader& nrrd) {
    const std::int64_t dimension = nrrd.integer("dimension", nrrd.requiredField("dimension"));
    if (dimension < 1 || dimension > std::int64_t{kMostAxes}) {
        nrrd.source().reject("its dimension is {}, not 1 to {}", dimension, kMostAxes);
    }
    if (nrrd.field("sizes").empty()) nrrd.source().reject("the NRRD header lacks the field \"sizes\"");
    std::vector<AxisFields> axes(dimension);
    const bool closed =
        std::ranges::count(nrrd.field("labels"), '"') % 2 == 0 && nrrd.field("labels").starts_with('"');
    const std::vector<std::string> labels = closed ? nrrd.items("labels") : std::vector<std::string>();
    for (std::size_t i = 0; i < axes.size(); ++i) {
        const auto item = [&](std::string_view name) { return nrrd.items(name, axes.size())[i]; };
        const auto number = [&](std::string_view name) {
            return item(name).empty() ? std::numeric_limits<double>::quiet_NaN()
                                      : nrrd.number(name, item(name));
        };
        axes[i] = {.size = nrrd.integer("sizes", item("sizes")),
                   .kind = text::keyOf(item("kinds")),
                   .direction = parseVector(nrrd, "space directions", item("space directions")),
                   .spacing = number("spacings"),
                   .min = number("axis mins"),
                   .max = number("axis maxs"),
                   .centering = text::keyOf(item("centers")),
                   .unit = item("units")};
        // Labels are free text that writers often get wrong, so a list that does not fit is passed over.
        if (labels.size() == axes.size()) axes[i].label = text::keyOf(labels[i]);
        if (axes[i].kind == "none") axes[i].kind.clear();
    }
    return axes;
}

bool hasDirections(const std::vector<AxisFields>& axes) {
    return std::ranges::any_of(axes, [](const AxisFields& axis) { return axis.direction.has_value(); });
}

AxisRole statedRole(const AxisFields& axis, bool directed, bool timeInSpace) {
    if (axis.kind == "time" && !(axis.direction && !timeInSpace)) return AxisRole::Time;
    if (axis.direction)
        return timeInSpace && *axis.direction == glm::dvec3(0) ? AxisRole::Time : AxisRole::Space;
    const bool domain = axis.kind == "domain" || axis.kind == "space";
    if (directed) return domain ? AxisRole::Time : AxisRole::Channel;
    return domain || axis.kind.empty() ? AxisRole::Space : AxisRole::Channel;
}

/// Returns what 3D Slicer says of the axis along which it has saved a sequence.
std::string_view indexProperty(const NrrdHeader& nrrd, std::size_t axis, std::string_view name) {
    return nrrd.annotation(fmt::format("axis {} index {}", axis, name));
}

std::vector<double> plusTimes(const NrrdHeader& nrrd, const AxisFields& axis) {
    return time_axis::ofPlusFrames(axis.size, [&](const std::string& key) { return nrrd.annotation(key); });
}

/// Returns whether an axis is a series of frames, although its kind does not say so.
bool holdsFrames(const NrrdHeader& nrrd, const std::vector<AxisFields>& axes, std::size_t index) {
    const AxisFields& axis = axes[index];
    if (index >= 2 && index + 1 == axes.size() && !plusTimes(nrrd, axis).empty()) return true;
    if (axis.direction) return false;
    if (!indexProperty(nrrd, index, "type").empty() || time_axis::secondsIn(axis.unit)) return true;
    if (text::isAmong(axis.label, "t time frame")) return axis.role == AxisRole::Channel || axes.size() > 3;
    const Source& source = nrrd.source();
    return axis.kind == "list" && (!nrrd.annotation("MultiVolume.NumberOfFrames").empty() ||
                                   source.hasExtension(".seq.nrrd") || source.hasExtension(".seq.nhdr"));
}

void assignRoles(const NrrdHeader& nrrd, std::vector<AxisFields>& axes, std::vector<std::string>& warnings) {
    const bool directed = hasDirections(axes);
    const bool timeInSpace = std::ranges::any_of(nrrd.items("space directions"), [](const std::string& item) {
        return std::ranges::count(item, ',') > 2;
    });
    for (std::size_t i = 0; i < axes.size(); ++i) {
        axes[i].role = statedRole(axes[i], directed, timeInSpace);
        if (holdsFrames(nrrd, axes, i)) axes[i].role = AxisRole::Time;
    }

    // Where more than three axes would be space, an unlabelled first axis holds components if it is short, or
    // if it has no spacing and the next has.
    constexpr std::int64_t kMostComponents = 4;
    AxisFields& first = axes.front();
    if (std::ranges::count(axes, AxisRole::Space, &AxisFields::role) > 3 && !directed &&
        first.role == AxisRole::Space && first.kind.empty() && std::isnan(first.spacing) &&
        (first.size <= kMostComponents || !std::isnan(axes[1].spacing))) {
        first.role = AxisRole::Channel;
        warnings.emplace_back("the header gives no \"kinds\": the first axis is taken for channels");
    }
    int spaceAxes = 0;
    for (AxisFields& axis : axes) {
        if (axis.role == AxisRole::Space && ++spaceAxes > 3) axis.role = AxisRole::Time;
    }
    if (spaceAxes == 0) nrrd.source().fail(ErrorKind::Unsupported, "is not an image: no axis is spatial");
}

/// Returns an axis's spacing, or else the one that follows from its ends, or else NaN.
double stepOf(const AxisFields& axis) {
    if (!std::isnan(axis.spacing)) return axis.spacing;
    return (axis.max - axis.min) / static_cast<double>(axis.centering == "node" ? axis.size - 1 : axis.size);
}

/// Returns the fourth component of a vector, which is time, or 0 if it has none.
double timeIn(const std::string& vector) {
    const std::vector<std::string> parts = text::split(vector, "(,) \t");
    return parts.size() == 4 ? text::parse<double>(parts[3]).value_or(0) : 0;
}

/// Returns the times along an axis: as 3D Slicer or PLUS list them, or as the space or the axis itself has
/// them.
std::vector<double> timesAlong(const NrrdHeader& nrrd, const std::vector<AxisFields>& axes,
                               std::size_t index) {
    const AxisFields& axis = axes[index];
    const auto listed = [&](std::string list, std::string_view unit) {
        std::ranges::replace(list, ',', ' ');
        return time_axis::inSeconds(text::parseList<double>(list).value_or(std::vector<double>()), unit);
    };
    if (const std::string_view values = indexProperty(nrrd, index, "values"); !values.empty()) {
        std::string_view unit = axis.unit.empty() ? indexProperty(nrrd, index, "unit") : axis.unit;
        if (unit.empty() && axis.label == "time") unit = "s";
        return listed(std::string(values), unit);
    }
    if (const std::string_view values = nrrd.annotation("MultiVolume.FrameLabels"); !values.empty()) {
        // These are in milliseconds too, but are settings of the scanner.
        if (text::isAmong(nrrd.annotation("MultiVolume.FrameIdentifyingDICOMTagName"),
                          "echotime repetitiontime inversiontime te tr"))
            return {};
        return listed(std::string(values), nrrd.annotation("MultiVolume.FrameIdentifyingDICOMTagUnits"));
    }
    if (std::vector<double> stamps = plusTimes(nrrd, axis); !stamps.empty()) return stamps;
    if (const std::vector<std::string> units = nrrd.items("space units");
        axis.direction && units.size() == 4) {
        return time_axis::evenly(timeIn(nrrd.items("space origin", 1).front()),
                                 timeIn(nrrd.items("space directions")[index]), axis.size, units[3]);
    }
    const double step = stepOf(axis);
    const double start = std::isfinite(axis.min) ? axis.min + (axis.centering == "cell" ? step / 2 : 0) : 0;
    return time_axis::evenly(start, step, axis.size, axis.unit);
}

/// Makes the matrix from "spacings", "axis mins" and "axis maxs", which headers without a space use.
glm::dmat4 alignedMatrix(const std::vector<AxisFields>& space, std::vector<std::string>& warnings) {
    glm::dmat4 matrix(1);
    for (int i = 0; i < std::ssize(space); ++i) {
        const AxisFields& axis = space[i];
        const double spacing = stepOf(axis);
        matrix[i][i] = std::isnan(spacing) ? 1 : usableSpacing(spacing, i, warnings);
        if (std::isfinite(axis.min))
            matrix[3][i] = axis.min + (axis.centering == "node" ? 0 : matrix[i][i] / 2);
    }
    return matrix;
}

/// Returns the signs that turn a patient's space into LPS, and a left-handed space into a right-handed one.
/// Notes in `header` whether the space is a patient's.
glm::dvec3 signsOfSpace(const NrrdHeader& nrrd, VolumeHeader& header) {
    std::string space = text::keyOf(nrrd.field("space"));
    if (space.ends_with("time")) space.resize(space.size() - 4);
    if (space.size() == 4 && space.ends_with('t')) space.pop_back();
    if (space.empty() || space == "scannerxyz" || space == "3drighthanded") return {1, 1, 1};
    if (space == "3dlefthanded") return {1, 1, -1};
    header.lps = true;
    if (space == "lps" || space == "leftposteriorsuperior") return {1, 1, 1};
    if (space == "las" || space == "leftanteriorsuperior") return {1, -1, 1};
    if (space == "ras" || space == "rightanteriorsuperior") return {-1, -1, 1};
    nrrd.source().reject("the space {} is not one that NRRD defines", text::excerpt(nrrd.field("space")));
}

/// Sets the header's unit, and returns the factors that bring each world axis to it.
glm::dvec3 unifyUnits(std::vector<std::string> units, VolumeHeader& header) {
    units.resize(3);
    const auto named = std::ranges::find_if(units, [](const std::string& unit) { return !unit.empty(); });
    header.unit = named == units.end() ? "" : standardUnit(*named);
    if (header.lps && (header.unit.empty() || millimetresPer(header.unit))) header.unit = "mm";

    glm::dvec3 factors(1);
    for (int i = 0; i < 3 && named != units.end(); ++i) {
        const std::string unit = standardUnit(units[i].empty() ? *named : units[i]);
        if (millimetresPer(unit) && millimetresPer(header.unit)) {
            factors[i] = *millimetresPer(unit) / *millimetresPer(header.unit);
        } else if (unit != header.unit) {
            header.warnings.push_back(fmt::format("{} along {} is taken for {}", text::excerpt(unit),
                                                  "xyz"[i], text::excerpt(header.unit)));
        }
    }
    return factors;
}

}  // namespace

NrrdGeometry nrrdGeometry(const NrrdHeader& nrrd, VolumeHeader& header) {
    std::vector<AxisFields> axes = readAxes(nrrd);
    assignRoles(nrrd, axes, header.warnings);

    NrrdGeometry geometry;
    std::vector<AxisFields> space;
    for (const AxisFields& axis : axes) {
        geometry.axes.push_back({axis.role, axis.size});
        if (axis.role == AxisRole::Space) space.push_back(axis);
        if (axis.role == AxisRole::Time && axis.size > 1)
            header.times = timesAlong(nrrd, axes, geometry.axes.size() - 1);
        if (text::isAmong(axis.kind, "rgbcolor rgbacolor 3color 4color"))
            header.channelLabels = colorChannelLabels(axis.size);
    }

    glm::dmat4 matrix = alignedMatrix(space, header.warnings);
    const bool directed = hasDirections(space);
    for (int i = 0; directed && i < std::ssize(space); ++i) matrix[i] = glm::dvec4(*space[i].direction, 0);
    const std::string origin = nrrd.items("space origin", 1).front();
    if (const auto position = parseVector(nrrd, "space origin", origin)) matrix[3] = glm::dvec4(*position, 1);

    const glm::dvec3 signs = signsOfSpace(nrrd, header);
    if (header.lps && !directed) {
        header.warnings.emplace_back(
            "there are no \"space directions\": the axes are taken to be the space's");
    }
    std::vector<std::string> units = nrrd.items("space units");
    if (units.empty()) {
        for (const AxisFields& axis : space) units.push_back(axis.unit);
    }
    matrix = withWorldScaled(matrix, unifyUnits(std::move(units), header) * signs);
    geometry.indexToWorld = withMissingAxes(matrix, static_cast<int>(space.size()));
    if (!spansSpace(geometry.indexToWorld)) {
        nrrd.source().reject("its directions or spacings are zero, parallel or out of range");
    }
    return geometry;
}

}  // namespace voxcast
