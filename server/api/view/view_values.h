#pragma once

#include <array>
#include <string_view>

#include "api/json/field.h"
#include "render/view/view.h"

// The small values that a view is made of.
namespace voxcast {

// In the order of each enumeration.
inline const std::vector<std::string_view> kModeNames{"composite", "mip",        "minip",
                                                      "average",   "isosurface", "slice"};
inline const std::vector<std::string_view> kLightingNames{"none", "phong", "shadows", "cinematic"};
inline const std::vector<std::string_view> kInterpolationNames{"linear", "nearest", "cubic"};
inline const std::vector<std::string_view> kOutsideNames{"empty", "clamp", "repeat", "mirror"};
inline const std::vector<std::string_view> kBlendNames{"add", "over"};
inline const std::vector<std::string_view> kMixNames{"share", "add"};

template <typename Enum>
Enum readChoice(const Field& field, const std::vector<std::string_view>& names) {
    return static_cast<Enum>(field.choice(names));
}

std::string readId(const Field& field);
int readIndex(const Field& field);
glm::dvec3 readPoint(const Field& field);
/// Of any length but zero.
glm::dvec3 readDirection(const Field& field);
glm::dvec3 readColor(const Field& field);
glm::dmat4 readMatrix(const Field& field);

}  // namespace voxcast
