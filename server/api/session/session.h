#pragma once

#include "api/services/volume_service.h"
#include "api/session/view_allowance.h"
#include "net/socket.h"
#include "render/renderer.h"

namespace voxcast {

/// Starts the WebSocket protocol of docs/protocol.md on `socket`, with the greeting.
std::shared_ptr<net::SocketHandler> startSession(net::Socket& socket, std::string defaultVolume,
                                                 VolumeService& volumes, Renderer& renderer,
                                                 const ViewAllowance& views);

}  // namespace voxcast
