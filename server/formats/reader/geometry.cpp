#include "formats/reader/geometry.h"

#include <array>
#include <cmath>

#include <fmt/core.h>
#include <glm/geometric.hpp>

#include "formats/io/text.h"
#include "render/volume/geometry.h"

namespace voxcast {
namespace {

struct Unit {
    std::string_view name;
    std::string_view otherSpellings;
};

// The micro sign and the Angstrom sign each have two code points.
constexpr std::array<Unit, 6> kUnits = {{
    {"m", "meter metre"},
    {"cm", "centimeter centimetre"},
    {"mm", "millimeter millimetre"},
    {"um", "micron micrometer micrometre \u00b5m \u03bcm \xb5m"},
    {"nm", "nanometer nanometre"},
    {"angstrom", "angstroms \u00c5 \u212b"},
}};

const Unit* findUnit(std::string_view word) {
    const std::string key = text::lower(text::trim(word));
    for (const Unit& unit : kUnits) {
        if (key == unit.name) return &unit;
        for (const std::string& spelling : text::split(unit.otherSpellings)) {
            if (key == spelling || key == spelling + 's') return &unit;
        }
    }
    return nullptr;
}

}  // namespace

bool spansSpace(const glm::dmat4& indexToWorld) {
    // Beyond these bounds, products of lengths leave the range of a double.
    constexpr double kShortest = 1e-30;
    constexpr double kLongest = 1e30;
    constexpr double kFlattest = 1e-6;
    std::array<glm::dvec3, 3> directions{};
    for (int axis = 0; axis < 3; ++axis) {
        const glm::dvec3 step(indexToWorld[axis]);
        const double length = glm::length(step);
        if (!(length > kShortest && length < kLongest)) return false;
        directions[axis] = step / length;
    }
    return glm::length(glm::dvec3(indexToWorld[3])) < kLongest &&
           std::abs(glm::dot(glm::cross(directions[0], directions[1]), directions[2])) > kFlattest;
}

glm::dmat4 withMissingAxes(glm::dmat4 indexToWorld, int known) {
    const glm::dvec3 x(indexToWorld[0]);
    if (known < 2) {
        const glm::dvec3 across = x.x == 0 && x.y == 0 ? glm::dvec3(0, 1, 0) : glm::dvec3(-x.y, x.x, 0);
        indexToWorld[1] = glm::dvec4(glm::normalize(across), 0);
    }
    if (known < 3)
        indexToWorld[2] = glm::dvec4(glm::normalize(glm::cross(x, glm::dvec3(indexToWorld[1]))), 0);
    return indexToWorld;
}

double usableSpacing(double spacing, int axis, std::vector<std::string>& warnings) {
    if (std::isnormal(spacing)) return spacing;
    warnings.push_back(fmt::format("the spacing along {} is {}: 1 is used", "xyz"[axis], spacing));
    return 1;
}

glm::dmat4 withWorldScaled(glm::dmat4 indexToWorld, const glm::dvec3& factors) {
    for (int column = 0; column < 4; ++column) {
        // Adding zero turns -0, which users would see, into 0.
        indexToWorld[column] = indexToWorld[column] * glm::dvec4(factors, 1) + 0.0;
    }
    return indexToWorld;
}

std::string standardUnit(std::string_view unit) {
    const Unit* known = findUnit(unit);
    return std::string(known ? known->name : text::trim(unit));
}

std::optional<double> millimetresPer(std::string_view unit) {
    if (const Unit* known = findUnit(unit)) return millimetresIn(known->name);
    constexpr std::array<text::Spellings<double>, 2> kRarer = {
        {{1e6, "km kilometer kilometers kilometre kilometres"}, {1e-9, "pm picometer picometers picometre"}}};
    return text::meaningOf(unit, kRarer);
}

}  // namespace voxcast
