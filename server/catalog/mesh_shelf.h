#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "formats/storage/source.h"
#include "render/volume/mesh.h"

namespace voxcast {

/// Finds the meshes that were opened again, while their files are unchanged and a view or the memory budget
/// keeps them. Thread-safe.
class MeshShelf {
public:
    /// Waits for the disk.
    MeshFilePtr open(const std::string& id, const Source& source, const MeshSink& sink);

    /// What open() gave for `id` within the last second, or null. Never waits for the disk.
    [[nodiscard]] MeshFilePtr findRecent(const std::string& id) const;

private:
    using Clock = std::chrono::steady_clock;

    struct Entry {
        std::weak_ptr<const MeshFile> mesh;
        FileStamp stamp;
        Clock::time_point checked;
    };

    mutable std::mutex mutex_;
    std::map<std::string, Entry> entries_;
};

}  // namespace voxcast
