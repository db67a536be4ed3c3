#include "formats/nrrd/nrrd_geometry.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "formats/io/text.h"
#include "formats/reader/geometry.h"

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
    bool nodeCentered = false;
    std::string unit;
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
                   .nodeCentered = text::keyOf(item("centers")) == "node",
                   .unit = item("units")};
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

void assignRoles(const NrrdHeader& nrrd, std::vector<AxisFields>& axes, std::vector<std::string>& warnings) {
    const bool directed = hasDirections(axes);
    const bool timeInSpace = std::ranges::any_of(nrrd.items("space directions"), [](const std::string& item) {
        return std::ranges::count(item, ',') > 2;
    });
    for (AxisFields& axis : axes) axis.role = statedRole(axis, directed, timeInSpace);

    // Where more than three axes would be space, an unlabelled first axis holds components if it is short, or
    // if it has no spacing and the next has.
    constexpr std::int64_t kMostComponents = 4;
    AxisFields& first = axes.front();
    if (std::ranges::count(axes, AxisRole::Space, &AxisFields::role) > 3 && !directed && first.kind.empty() &&
        std::isnan(first.spacing) && (first.size <= kMostComponents || !std::isnan(axes[1].spacing))) {
        first.role = AxisRole::Channel;
        warnings.emplace_back("the header gives no \"kinds\": the first axis is taken for channels");
    }
    int spaceAxes = 0;
    for (AxisFields& axis : axes) {
        if (axis.role == AxisRole::Space && ++spaceAxes > 3) axis.role = AxisRole::Time;
    }
    if (spaceAxes == 0) nrrd.source().fail(ErrorKind::Unsupported, "is not an image: no axis is spatial");
}

/// Makes the matrix from "spacings", "axis mins" and "axis maxs", which headers without a space use.
glm::dmat4 alignedMatrix(const std::vector<AxisFields>& space, std::vector<std::string>& warnings) {
    glm::dmat4 matrix(1);
    for (int i = 0; i < std::ssize(space); ++i) {
        const AxisFields& axis = space[i];
        double spacing = axis.spacing;
        if (std::isnan(spacing)) {
            spacing =
                (axis.max - axis.min) / static_cast<double>(axis.nodeCentered ? axis.size - 1 : axis.size);
        }
        matrix[i][i] = std::isnan(spacing) ? 1 : usableSpacing(spacing, i, warnings);
        if (std::isfinite(axis.min)) matrix[3][i] = axis.min + (axis.nodeCentered ? 0 : matrix[i][i] / 2);
    }
    return matrix;
}

/// Returns the signs that turn a patient space into LPS, or nothing for any other space.
std::optional<glm::dvec3> signsToLps(const NrrdHeader& nrrd, std::vector<std::string>& warnings) {
    std::string space = text::keyOf(nrrd.field("space"));
    if (space.ends_with("time")) space.resize(space.size() - 4);
    if (space.size() == 4 && space.ends_with('t')) space.pop_back();
    if (space == "lps" || space == "leftposteriorsuperior") return glm::dvec3(1, 1, 1);
    if (space == "las" || space == "leftanteriorsuperior") return glm::dvec3(1, -1, 1);
    if (space == "ras" || space == "rightanteriorsuperior") return glm::dvec3(-1, -1, 1);
    if (space == "3dlefthanded") {
        warnings.emplace_back("the space is left-handed and is kept so: pictures are mirror images");
    } else if (!space.empty() && space != "scannerxyz" && space != "3drighthanded") {
        nrrd.source().reject("the space {} is not one that NRRD defines", text::excerpt(nrrd.field("space")));
    }
    return std::nullopt;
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
        if (axis.kind == "rgbcolor" || axis.kind == "rgbacolor")
            header.channelLabels = colorChannelLabels(axis.size);
    }

    glm::dmat4 matrix = alignedMatrix(space, header.warnings);
    const bool directed = hasDirections(space);
    for (int i = 0; directed && i < std::ssize(space); ++i) matrix[i] = glm::dvec4(*space[i].direction, 0);
    const std::string origin = nrrd.items("space origin", 1).front();
    if (const auto position = parseVector(nrrd, "space origin", origin)) matrix[3] = glm::dvec4(*position, 1);

    const std::optional<glm::dvec3> signs = signsToLps(nrrd, header.warnings);
    header.lps = signs.has_value();
    if (header.lps && !directed) {
        header.warnings.emplace_back(
            "there are no \"space directions\": the axes are taken to be the space's");
    }
    std::vector<std::string> units = nrrd.items("space units");
    if (units.empty()) {
        for (const AxisFields& axis : space) units.push_back(axis.unit);
    }
    matrix = withWorldScaled(matrix, unifyUnits(std::move(units), header) * signs.value_or(glm::dvec3(1)));
    geometry.indexToWorld = withMissingAxes(matrix, static_cast<int>(space.size()));
    if (!spansSpace(geometry.indexToWorld)) {
        nrrd.source().reject("its directions or spacings are zero, parallel or out of range");
    }
    return geometry;
}

}  // namespace voxcast
