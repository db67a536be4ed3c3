#include "cli/service.h"

#include <sys/resource.h>

#include <algorithm>
#include <thread>

namespace voxcast {
namespace {

/// Each viewer takes a file descriptor, and the usual soft limit is 1024.
void raiseFileLimit() {
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
    setrlimit(RLIMIT_NOFILE, &limit);
}

std::string hostInUrl(const std::string& host) {
    if (host == "0.0.0.0" || host == "::") return "localhost";
    return host.find(':') == std::string::npos ? host : "[" + host + "]";
}

}  // namespace

Service::Service(const ServeOptions& options)
    : catalog_(options.paths, options.raw, options.fixed),
      uploads_(options.allowUpload ? std::make_unique<UploadService>(catalog_, options.maxUpload) : nullptr),
      server_(options.host, options.port),
      volumes_(catalog_),
      renderer_(options.backend),
      application_(Access({options.token, options.viewToken, options.allowedOrigins, options.host,
                           server_.isLoopback()}),
                   {volumes_, renderer_, metrics_, uploads_.get()}),
      url_(fmt::format("http://{}:{}/", hostInUrl(options.host), server_.port())) {
    raiseFileLimit();
    server_.start(application_, std::clamp(std::thread::hardware_concurrency() / 4, 1U, 8U));
}

void Service::warmListing() {
    volumes_.list([](const auto& /*listing*/) {});
}

// The parts call each other, so all must have stopped before any is destroyed.
Service::~Service() {
    server_.stop();
    if (uploads_) uploads_->stop();
    metrics_.stop();
    volumes_.stop();
    renderer_.stop();
}

}  // namespace voxcast
