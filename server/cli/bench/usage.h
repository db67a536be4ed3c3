#pragma once

#include "net/client.h"

namespace voxcast::bench {

/// What a server has taken. A figure that its metrics lack is not a number.
struct Usage {
    double hostBytes = 0;
    /// Volumes and what is derived from them, on the back end.
    double residentBytes = 0;
    /// By every process on the GPU.
    double deviceBytes = 0;
    double cpuSeconds = 0;
};

Usage readUsage(const net::Url& server);

}  // namespace voxcast::bench
