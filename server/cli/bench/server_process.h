#pragma once

#include <sys/types.h>

#include "cli/bench/connection.h"
#include "cli/commands.h"

namespace voxcast::bench {

/// A server in a child process, so that its memory and CPU time are its own. It ends with this object, or
/// with this process. Make it before any thread starts.
class ServerProcess {
public:
    explicit ServerProcess(const BenchOptions& options);
    ServerProcess(const ServerProcess&) = delete;
    ServerProcess& operator=(const ServerProcess&) = delete;
    /// The server writes its log now, unless an exception is under way.
    ~ServerProcess();

    [[nodiscard]] const Route& route() const { return route_; }

private:
    void end() const;

    int channel_ = -1;
    pid_t child_ = -1;
    Route route_;
};

}  // namespace voxcast::bench
