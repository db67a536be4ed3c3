#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

namespace voxcast {

/// The kernel's reports of what happens in some folders. A user may have only 128 of these objects, in all
/// programs together.
class Inotify {
public:
    /// `name` is empty where the event concerns the folder itself, or no folder.
    using OnEvent = std::function<void(int watch, std::uint32_t mask, std::string_view name)>;

    Inotify();
    Inotify(const Inotify&) = delete;
    Inotify& operator=(const Inotify&) = delete;
    ~Inotify();

    /// Returns the watch's number, of which a folder has one whatever its path, or the negative of errno.
    [[nodiscard]] int add(const std::filesystem::path& folder, std::uint32_t mask) const;
    void remove(int watch) const;

    /// Hands over the events since the last call, without waiting.
    void takeEvents(const OnEvent& onEvent) const;

private:
    /// If the kernel refused, this is the negative of errno.
    int descriptor_;
};

}  // namespace voxcast
