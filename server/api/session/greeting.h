#pragma once

#include "api/json/json.h"
#include "net/limits.h"
#include "render/backend/backend_options.h"

namespace voxcast {

inline constexpr int kProtocolVersion = 1;

/// Returns the "hello" that starts every WebSocket. `uploadBytes` is 0 if uploads are off.
Json greeting(const BackendInfo& info, const net::Limits& limits, std::uint64_t uploadBytes);

}  // namespace voxcast
