#pragma once

#include <string_view>

#include "net/server.h"
#include "render/renderer.h"
#include "render/worker_pool.h"

namespace voxcast {

// The counts are the process's, and any thread may add to them. Each label comes from a small fixed set.
void countError(std::string_view code);
void countViewers(int change);

/// Answers the `metrics` route in Prometheus's text format.
class Metrics {
public:
    explicit Metrics(const Renderer& renderer) : renderer_(renderer) {}

    void report(net::Respond respond);

    /// Once it returns, no callback is running or will be called.
    void stop() { reporter_.stop(); }

private:
    const Renderer& renderer_;
    /// The GPU's driver may keep it waiting.
    WorkerPool reporter_{1};
};

}  // namespace voxcast
