#include "render/volume/scalar_type.h"

#include <algorithm>
#include <array>

namespace voxcast {
namespace {

// The names are in the order of ScalarType.
constexpr std::array<std::string_view, 10> kNames = {"uint8", "int8",   "uint16", "int16",   "uint32",
                                                     "int32", "uint64", "int64",  "float32", "float64"};

}  // namespace

std::string_view nameOf(ScalarType type) {
    return kNames.at(static_cast<std::size_t>(type));
}

std::optional<ScalarType> scalarTypeNamed(std::string_view name) {
    const auto* found = std::ranges::find(kNames, name);
    if (found == kNames.end()) return std::nullopt;
    return static_cast<ScalarType>(found - kNames.begin());
}

}  // namespace voxcast
