#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/storage/source.h"

namespace voxcast {

/// The paths given to `serve`, and the mapping between ids and what lies below them.
class ServedPaths {
public:
    struct Root {
        /// Its name is its id: the path's last part, with as many before it as tell it from the others.
        Source source;
        bool folder = false;
        /// What the ids below it start with; empty for the only served folder.
        std::string prefix;
    };

    struct Resolved {
        /// Named by its id, and confined to the served paths.
        Source source;
        /// Whether it is a served path itself.
        bool named = false;
    };

    /// Throws unless each path is a file or a folder.
    explicit ServedPaths(const std::vector<std::filesystem::path>& paths);

    [[nodiscard]] const std::vector<Root>& roots() const { return roots_; }

    /// The files and folders within the served paths that `id` leads to. There is more than one where a
    /// served path has the name of something in a served folder; the served path then comes first.
    [[nodiscard]] std::vector<Resolved> resolve(const std::string& id) const;

private:
    std::vector<Root> roots_;
};

/// `path` made absolute and ending in a real name, even if it was "." or had a trailing slash. A link
/// keeps its own name and folder. Throws unless it is a file or a folder.
std::filesystem::path checkedAbsolute(const std::filesystem::path& path);

}  // namespace voxcast
