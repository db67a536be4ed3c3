#pragma once

#include <functional>
#include <optional>
#include <string>

// A fault after which the GPU is lost to this process. Any thread may call these.
namespace voxcast {

/// Faults count only from here on: one during start-up has failed it, or made it fall back to the CPU.
/// `listener` is called once, on the thread that notes the first, and must not block.
void watchForDeviceFault(std::function<void()> listener);

void noteDeviceFault(const std::string& cause);

/// The first one's cause.
std::optional<std::string> deviceFault();

}  // namespace voxcast
