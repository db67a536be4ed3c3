#pragma once

#include <atomic>

#include "cli/bench/client.h"

namespace voxcast::bench {

/// Runs many clients on a few threads, which exist only within runUntil().
class Crowd {
public:
    Crowd(const Script& script, int expectedClients);

    Client& add(int index, Pace pace = {});

    /// Serves every client until `isDone` has held for each. `isDone` is called on that client's thread.
    void runUntil(const std::function<bool(const Client&)>& isDone);

    [[nodiscard]] std::deque<Client>& clients() { return clients_; }

private:
    void serve(std::size_t loop, const std::function<bool(const Client&)>& isDone);
    void stop();

    const Script& script_;
    std::deque<net::ClientLoop> loops_;
    /// Client i runs on loop i modulo the number of loops.
    std::deque<Client> clients_;
    std::atomic<std::size_t> busyLoops_ = 0;
    std::atomic<bool> stopped_ = false;
};

}  // namespace voxcast::bench
