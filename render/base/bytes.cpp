#include "render/base/bytes.h"

#include <fmt/core.h>

namespace voxcast {

std::string describeBytes(std::size_t bytes) {
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    auto amount = static_cast<double>(bytes) / 1024;
    const char* prefix = "KMGTPE";
    for (; amount >= 1024; amount /= 1024) ++prefix;
    return fmt::format("{:.1f} {}iB", amount, *prefix);
}

}  // namespace voxcast
