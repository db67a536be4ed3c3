#include <csignal>
#include <cstdio>

#include "cli/service.h"
#include "cli/token_store.h"
#include "render/log.h"

namespace voxcast {

void runServe(const ServeOptions& options) {
    // Before any thread starts, so that only sigwait sees them.
    sigset_t stopSignals;
    sigemptyset(&stopSignals);
    sigaddset(&stopSignals, SIGINT);
    sigaddset(&stopSignals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &stopSignals, nullptr);
    std::signal(SIGPIPE, SIG_IGN);

    ServeOptions withToken = options;
    const bool generated = !options.noAuth && options.token.empty();
    if (generated) withToken.token = storedToken();

    const Service service(withToken);
    if (options.noAuth && !service.isLoopback()) {
        log::warn("--no-auth: anyone who can reach {} can see every volume", options.host);
    }
    // A token that the user chose is not printed, since a container's output ends up in logs.
    fmt::print("Open {}{}\n", service.url(),
               generated ? "#token=" + net::percentEncode(withToken.token) : "");
    std::fflush(stdout);

    int signal = 0;
    sigwait(&stopSignals, &signal);
    log::info("stopping");
    // A second signal ends the process at once.
    pthread_sigmask(SIG_UNBLOCK, &stopSignals, nullptr);
}

}  // namespace voxcast
