#pragma once

#include "api/errors/error_reporter.h"
#include "net/server.h"
#include "render/base/worker_pool.h"
#include "render/renderer.h"

namespace voxcast {

/// Answers the `metrics` route in Prometheus's text format.
class Metrics {
public:
    Metrics(const Renderer& renderer, const net::Server& server, ErrorReporter& errors)
        : renderer_(renderer), server_(server), errors_(errors) {}

    void report(net::Respond respond);

    /// Once it returns, no callback is running or will be called.
    void stop() { reporter_.stop(); }

private:
    const Renderer& renderer_;
    const net::Server& server_;
    ErrorReporter& errors_;
    /// Reports are made on a thread of their own, since the GPU's driver may keep them waiting.
    WorkerPool reporter_{1};
};

}  // namespace voxcast
