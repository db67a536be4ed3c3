#pragma once

#include <optional>
#include <string_view>

namespace voxcast {

/// Returns a file that the build put into the program: one of the viewer's files, or presets.json.
std::optional<std::string_view> embeddedFile(std::string_view name);

}  // namespace voxcast
