#pragma once

#include <optional>
#include <string_view>

namespace voxcast {

/// Returns the contents of a font file that the build has put into the program.
std::optional<std::string_view> embeddedFont(std::string_view name);

}  // namespace voxcast
