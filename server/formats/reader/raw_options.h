#pragma once

#include <optional>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// What --raw-size, --raw-type and --raw-spacing say about files without a header.
struct RawOptions {
    std::optional<Index3> size;
    std::optional<ScalarType> type;
    std::optional<glm::dvec3> spacing;
};

}  // namespace voxcast
