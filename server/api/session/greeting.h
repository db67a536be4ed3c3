#pragma once

#include "api/json/json.h"
#include "net/limits.h"
#include "render/backend/backend_options.h"

namespace voxcast {

inline constexpr int kProtocolVersion = 1;
inline constexpr std::size_t kMaxPanes = 16;

/// The limits of this process's server, for every later greeting. Call it before the server starts.
void announceLimits(const net::Limits& limits, std::uint64_t uploadBytes);

/// The "hello" that starts every WebSocket.
Json greeting(const BackendInfo& info);

}  // namespace voxcast
