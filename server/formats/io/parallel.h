#pragma once

#include <cstddef>
#include <functional>

namespace voxcast {

/// The most threads that inParallel() uses.
std::size_t decoderThreads();

/// Fewer where each needs `bytesEach` of memory and that is very much.
std::size_t decoderThreadsFor(std::size_t bytesEach);

/// Calls `work(item, thread)` for each item below `count`, starting them in order, on the calling thread
/// and up to `threads` - 1 others. `thread` is below `threads`, and picks that thread's scratch memory.
/// After a failure no more are started, and that of the earliest item is thrown.
void inParallel(std::size_t count, const std::function<void(std::size_t item, std::size_t thread)>& work,
                std::size_t threads = decoderThreads());

}  // namespace voxcast
