#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace voxcast {

/// Bytes that a format's files have near their start.
struct Magic {
    static constexpr std::size_t kAnywhere = std::string_view::npos;

    std::string_view bytes;
    std::size_t offset = 0;
    /// Whether other files have these bytes too, so that they count only together with the format's
    /// extension.
    bool shared = false;
};

/// A format that voxcast does not read. It has several rows if it has several signatures.
struct ForeignFormat {
    std::string_view name;
    std::string_view advice;
    /// The ends of its files' names in lower case, with spaces between them. None is also used for raw
    /// voxels.
    std::string_view extensions;
    Magic magic;
};

std::span<const ForeignFormat> foreignFormats();

}  // namespace voxcast
