#pragma once

#include <chrono>

// How a server's process learns that it is to end, and that it does so in time.
namespace voxcast {

/// Call it before any thread starts. From SIGINT, SIGTERM or beginShutdown() on, the process has a few
/// seconds to end by itself, and is then ended whatever its threads are doing. A second signal ends it at
/// once.
void watchStopSignals();

/// Any thread may call it, any number of times.
void beginShutdown();
/// Returns whether it has begun.
bool waitForShutdown(std::chrono::seconds longest);

/// Without destructors, which a dead GPU or a stuck disk would hold up. The status is 0, unless the GPU was
/// lost.
[[noreturn]] void exitNow();

}  // namespace voxcast
