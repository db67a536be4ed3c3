#pragma once

#include <cstdint>
#include <string>

#include "api/session/pane.h"

namespace voxcast {

/// Returns what precedes the image in a frame's message: the length of the header in four little-endian
/// bytes, and then the header as JSON.
std::string frameHeader(const Frame& frame, std::int64_t number, const std::string& pane,
                        const Pane::PendingFrame& pending);

}  // namespace voxcast
