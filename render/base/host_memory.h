#pragma once

#include <cstddef>
#include <filesystem>

namespace voxcast {

/// What this process can still take of the host's memory: what the kernel calls available, or less where a
/// control group (version 1 or 2) sets a limit. `root` is where proc/ and sys/ are.
std::size_t freeHostMemory(const std::filesystem::path& root = "/");

}  // namespace voxcast
