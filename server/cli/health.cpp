#include <stdexcept>

#include "cli/commands.h"
#include "net/client.h"
#include "render/base/error.h"

namespace voxcast {

void runHealth(const HealthOptions& options) {
    // The server's own VOXCAST_HOST may stand for every address, and loopback is then the one to ask.
    const std::string host = options.host == "0.0.0.0" ? "127.0.0.1"
                             : options.host == "::"    ? "::1"
                                                       : options.host;
    const net::Url server{.host = host.find(':') == std::string::npos ? host : "[" + host + "]",
                          .port = std::to_string(options.port),
                          .path = "/"};
    if (!net::fetch(server, "readyz")) {
        throw std::runtime_error(fmt::format("the server at {}:{} is not ready", server.host, server.port));
    }
    fmt::print("ready\n");
}

}  // namespace voxcast
