#include "formats/storage/inotify.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

namespace voxcast {
namespace {

int orNegativeErrno(int result) {
    return result < 0 ? -errno : result;
}

}  // namespace

Inotify::Inotify() : descriptor_(orNegativeErrno(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC))) {}

Inotify::~Inotify() {
    if (descriptor_ >= 0) ::close(descriptor_);
}

int Inotify::add(const std::filesystem::path& folder, std::uint32_t mask) const {
    if (descriptor_ < 0) return descriptor_;
    return orNegativeErrno(::inotify_add_watch(descriptor_, folder.c_str(), mask));
}

void Inotify::remove(int watch) const {
    ::inotify_rm_watch(descriptor_, watch);
}

void Inotify::takeEvents(const OnEvent& onEvent) const {
    std::array<char, 4096> bytes;
    for (ssize_t size = 0; (size = ::read(descriptor_, bytes.data(), bytes.size())) > 0;) {
        inotify_event event{};
        for (const char* next = bytes.data(); next < bytes.data() + size; next += sizeof event + event.len) {
            std::memcpy(&event, next, sizeof event);
            onEvent(event.wd, event.mask, event.len > 0 ? next + sizeof event : "");
        }
    }
}

}  // namespace voxcast
