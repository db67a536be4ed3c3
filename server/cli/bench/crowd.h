#pragma once

#include <atomic>

#include "cli/bench/client.h"

namespace voxcast::bench {

/// Many viewers on a few threads, which run only within runUntil().
class Crowd {
public:
    Crowd(const Script& script, int expectedViewers);

    Viewer& add(int index, Pace pace = {});

    /// Serves every viewer until `isDone` has held for each. It is called on the viewer's thread.
    void runUntil(const std::function<bool(const Viewer&)>& isDone);

    [[nodiscard]] std::deque<Viewer>& viewers() { return viewers_; }

private:
    void serve(std::size_t loop, const std::function<bool(const Viewer&)>& isDone);
    void stop();

    const Script& script_;
    std::deque<net::ClientLoop> loops_;
    /// Dealt out to the loops in turn.
    std::deque<Viewer> viewers_;
    std::atomic<std::size_t> busyLoops_ = 0;
    std::atomic<bool> stopped_ = false;
};

}  // namespace voxcast::bench
