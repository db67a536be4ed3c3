#include "render/base/host_memory.h"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace voxcast {
namespace {

namespace fs = std::filesystem;

/// The names of the files in which one version of Linux's control groups reports memory.
struct GroupFiles {
    const char* mount;
    const char* limit;
    const char* usage;
    /// These two fields of memory.stat count cached pages of files, which the kernel gives back on demand.
    const char* activeFiles;
    const char* inactiveFiles;
};

constexpr GroupFiles kVersion1{"sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
                               "total_active_file", "total_inactive_file"};
constexpr GroupFiles kVersion2{"sys/fs/cgroup", "memory.max", "memory.current", "active_file",
                               "inactive_file"};

/// Returns the number that follows the word `name` in a file, or the file's first number if `name` is empty.
std::optional<std::size_t> numberIn(const fs::path& path, const std::string& name = "") {
    std::ifstream file(path);
    for (std::string word; word != name && file >> word;) {
    }
    std::size_t number = 0;
    return file >> number ? std::optional(number) : std::nullopt;
}

/// Returns the least memory that is free in `group` or in any group above it, since each may set a limit. A
/// container sees its own group as the top.
std::size_t freeInGroup(const fs::path& root, const GroupFiles& files, fs::path group) {
    std::size_t least = std::numeric_limits<std::size_t>::max();
    for (group = group.relative_path();; group = group.parent_path()) {
        const fs::path folder = root / files.mount / group;
        if (const auto limit = numberIn(folder / files.limit)) {
            const std::size_t usage = numberIn(folder / files.usage).value_or(0);
            const std::size_t cached = numberIn(folder / "memory.stat", files.activeFiles).value_or(0) +
                                       numberIn(folder / "memory.stat", files.inactiveFiles).value_or(0);
            least = std::min(least, *limit - std::min(*limit, usage - std::min(usage, cached)));
        }
        if (group.empty()) return least;
    }
}

}  // namespace

std::size_t freeHostMemory(const fs::path& root) {
    const auto kibibytes = numberIn(root / "proc/meminfo", "MemAvailable:");
    std::size_t least = kibibytes
                            ? *kibibytes * 1024
                            : static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(groups, number, ':') &&
                                                 std::getline(groups, controllers, ':') &&
                                                 std::getline(groups, group);) {
        if (controllers.empty()) least = std::min(least, freeInGroup(root, kVersion2, group));
        if (controllers.find("memory") != std::string::npos)
            least = std::min(least, freeInGroup(root, kVersion1, group));
    }
    return least;
}

}  // namespace voxcast
