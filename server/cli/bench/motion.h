#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "api/json/json.h"

namespace voxcast::bench {

/// Gives the JSON text of a client's patch at each step.
using Motion = std::function<std::string(int client, std::int64_t step)>;

/// Turns the camera by about 6 degrees a step. `filledView` is as `get` gives it.
Motion orbiting(const Json& filledView, int clients);

/// Changes the transfer function and which values are visible, so that neither is found in a cache.
Motion changingTransfer(const Json& filledView, int clients);

}  // namespace voxcast::bench
