#pragma once

#include <optional>
#include <string_view>

namespace voxcast {

/// A file that the build put into the program: the viewer's, and presets.json.
std::optional<std::string_view> embeddedFile(std::string_view name);

}  // namespace voxcast
