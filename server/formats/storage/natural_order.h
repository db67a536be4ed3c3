#pragma once

#include <string_view>

namespace voxcast {

/// Orders names as people do. Runs of digits count by their value, and letter case only breaks ties: "z2"
/// comes before "Z10".
bool naturallyBefore(std::string_view first, std::string_view second);

}  // namespace voxcast
