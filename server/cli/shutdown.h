#pragma once

#include <chrono>
#include <memory>

namespace voxcast {

/// Tells a server's process that it is to end, and sees that it does so in time. From SIGINT, SIGTERM or
/// begin() on, the process has a few seconds to end by itself, and is then ended whatever its threads are
/// doing. A second signal ends it at once. Copies stand for the same shutdown.
class Shutdown {
public:
    /// Takes over the two signals. Construct it before any thread starts.
    Shutdown();

    /// Any thread may call this, any number of times.
    void begin() const;
    /// Waits for the shutdown to begin, and returns whether it has.
    [[nodiscard]] bool waitFor(std::chrono::seconds longest) const;

private:
    struct State;
    /// The state is shared with threads that are never joined.
    std::shared_ptr<State> state_;
};

/// Ends the process without running destructors, which a dead GPU or a stuck disk would hold up. The exit
/// status is 0, unless the GPU was lost.
[[noreturn]] void exitNow();

}  // namespace voxcast
