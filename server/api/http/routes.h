#pragma once

#include "api/auth/access.h"
#include "api/errors/error_reporter.h"
#include "api/services/metrics.h"
#include "api/services/upload_service.h"
#include "api/services/volume_service.h"
#include "net/server.h"
#include "render/renderer.h"

namespace voxcast {

struct Services {
    VolumeService& volumes;
    Renderer& renderer;
    ErrorReporter& errors;
    Metrics& metrics;
    const net::Server& server;
    /// Null where this server or this client may not upload.
    UploadService* uploads = nullptr;
    /// Null unless the client is the owner, since it holds the tokens.
    const AccessOptions* access = nullptr;
};

struct Route {
    const char* method;
    const char* path;
    /// Throws, or sees to it that `respond` is called.
    void (*handle)(const Services& services, const net::Request& request, const net::Respond& respond);
    /// In place of `handle`, for a route that streams its body.
    std::unique_ptr<net::BodyReceiver> (*receive)(const Services& services,
                                                  const net::Request& request) = nullptr;
};

/// The HTTP routes of docs/protocol.md, with the viewer's files.
const std::vector<Route>& httpRoutes();

/// Reads "X,Y,Z". Throws an Error that starts with `name`.
glm::dvec3 parsePoint(std::string_view text, std::string_view name);

}  // namespace voxcast
