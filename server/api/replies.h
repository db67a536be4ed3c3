#pragma once

#include <optional>
#include <vector>

#include "api/json.h"
#include "catalog/statistics.h"
#include "render/scene.h"

// The documents that the routes, the WebSocket and the command line give out.
namespace voxcast {

/// A view with every default filled in, which renders the same.
Json describeScene(const Scene& scene);

Json describeVolume(const Volume& volume, const Statistics& statistics);

Json describeValues(const std::vector<std::optional<double>>& values);

const char* nameOf(ImageFormat format);

}  // namespace voxcast
