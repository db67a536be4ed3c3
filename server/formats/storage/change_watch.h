#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_set>

#include "formats/storage/source.h"

namespace voxcast {

/// Notices changes to the files that a reader has looked at, where those are too many to pin, as a Zarr's
/// chunks are. The cost of asking does not depend on their number. Thread-safe.
///
/// The kernel reports changes in the folders that were read from. It knows nothing of what other machines do
/// on a network file system, so a sample of the files is checked as well.
class ChangeWatch final : public SourceObserver {
public:
    ChangeWatch() = default;
    ChangeWatch(const ChangeWatch&) = delete;
    ChangeWatch& operator=(const ChangeWatch&) = delete;
    ~ChangeWatch() override;

    void willLookAt(const std::filesystem::path& path) override;

    /// Whether something has changed since it was looked at. Once this is true it stays true.
    [[nodiscard]] bool sawChange();

private:
    struct Sampled {
        std::filesystem::path path;
        std::optional<FileStamp> stamp;
    };

    // These two need the mutex.
    void watchNearestFolder(std::filesystem::path folder);
    void offerToSample(const std::filesystem::path& path);

    std::atomic<bool> changed_ = false;
    std::mutex mutex_;
    std::unordered_set<std::string> folders_;
    /// The kernel's numbers for the folders that it watches for us.
    std::vector<int> watches_;
    /// The key is a hash of the path. Keeping the lowest keys gives an even sample that counts no file twice.
    std::map<std::size_t, Sampled> sample_;
};

}  // namespace voxcast
