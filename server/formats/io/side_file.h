#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/storage/source.h"

namespace voxcast {

/// Reads the optional files that lie beside a volume and say more about it. It borrows both lists.
class SideFiles {
public:
    SideFiles(std::vector<PinnedFile>& files, std::vector<std::string>& warnings)
        : files_(files), warnings_(warnings) {}

    /// Passes the content of `file` to `use`, and adds the file to those of the volume. Returns false if
    /// there is no such file within the served paths. The voxels can do without a side file, so an error in
    /// it becomes a warning.
    bool read(const Source& file, const std::function<void(std::string_view content)>& use);

private:
    std::vector<PinnedFile>& files_;
    std::vector<std::string>& warnings_;
};

}  // namespace voxcast
