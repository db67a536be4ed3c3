#pragma once

#include <string_view>
#include <vector>

#include "api/json/field.h"
#include "render/image/image.h"
#include "render/view/view.h"

namespace voxcast {

/// The names that a view gives to the values of an enumeration, for both reading and writing.
template <typename Enum>
struct Choices {
    /// The names are in the order of the enumeration.
    std::vector<std::string_view> names;

    [[nodiscard]] Enum read(const Field& field) const { return static_cast<Enum>(field.choice(names)); }
    [[nodiscard]] std::string_view nameOf(Enum value) const {
        return names.at(static_cast<std::size_t>(value));
    }
};

inline const Choices<Mode> kModes{.names = {"composite", "mip", "minip", "average", "isosurface", "slice"}};
inline const Choices<Lighting> kLightings{.names = {"none", "phong", "shadows", "cinematic"}};
inline const Choices<Interpolation> kInterpolations{.names = {"linear", "nearest", "cubic"}};
inline const Choices<Outside> kOutsides{.names = {"empty", "clamp", "repeat", "mirror"}};
inline const Choices<Blend> kBlends{.names = {"add", "over"}};
inline const Choices<Mix> kMixes{.names = {"share", "add"}};
inline const Choices<DataKind> kDataKinds{.names = {"anatomy", "ct", "pet", "dose", "signed", "fluorescence",
                                                    "micrograph", "density", "industrial", "field"}};
inline const Choices<Scale> kScales{.names = {"linear", "log"}};
inline const Choices<Fit> kFits{.names = {"box", "content"}};
inline const Choices<Environment> kEnvironments{.names = {"even", "softbox", "rim", "sky"}};
/// A view cannot ask for PPM, which only the command line writes.
inline const Choices<ImageFormat> kImageFormats{.names = {"jpeg", "png"}};

}  // namespace voxcast
