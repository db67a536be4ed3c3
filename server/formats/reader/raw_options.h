#pragma once

#include <optional>

#include "render/volume/volume_reader.h"

namespace voxcast {

/// What --raw-size and --raw-type say about files without a header.
struct RawOptions {
    std::optional<Index3> size;
    std::optional<ScalarType> type;
};

}  // namespace voxcast
