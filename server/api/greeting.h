#pragma once

#include "api/json.h"
#include "render/backend_options.h"

namespace voxcast {

inline constexpr int kProtocolVersion = 1;
inline constexpr std::size_t kMaxPanes = 16;

/// The "hello" that starts every WebSocket.
Json greeting(const BackendInfo& info);

}  // namespace voxcast
