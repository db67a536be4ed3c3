#pragma once

#include <string_view>

#include "net/server.h"
#include "render/base/worker_pool.h"
#include "render/renderer.h"

namespace voxcast {

// The counts are the process's, and any thread may add to them. Each label comes from a small fixed set.
void countError(std::string_view code);
/// Returns how many there have been. `limit` is named as in the greeting.
std::uint64_t countRefusal(std::string_view limit);
void countStall(net::Stall stall);

/// Answers the `metrics` route in Prometheus's text format.
class Metrics {
public:
    Metrics(const Renderer& renderer, const net::Server& server) : renderer_(renderer), server_(server) {}

    void report(net::Respond respond);

    /// Once it returns, no callback is running or will be called.
    void stop() { reporter_.stop(); }

private:
    const Renderer& renderer_;
    const net::Server& server_;
    /// The GPU's driver may keep it waiting.
    WorkerPool reporter_{1};
};

}  // namespace voxcast
