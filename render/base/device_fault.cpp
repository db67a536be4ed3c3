#include "render/base/device_fault.h"

#include <mutex>
#include <utility>

namespace voxcast {
namespace {

std::mutex mutex;
std::function<void()> watcher;
std::optional<std::string> firstCause;

}  // namespace

void watchForDeviceFault(std::function<void()> listener) {
    const std::lock_guard lock(mutex);
    watcher = std::move(listener);
}

void noteDeviceFault(const std::string& cause) {
    std::unique_lock lock(mutex);
    const std::function<void()> listener = std::exchange(watcher, nullptr);
    if (!listener) return;
    firstCause = cause;
    lock.unlock();
    listener();
}

std::optional<std::string> deviceFault() {
    const std::lock_guard lock(mutex);
    return firstCause;
}

}  // namespace voxcast
