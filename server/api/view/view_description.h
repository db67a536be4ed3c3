#pragma once

#include "api/json/json.h"
#include "render/scene/scene.h"

namespace voxcast {

/// Returns the scene's view with every default filled in. That document gives the same picture.
Json describeScene(const Scene& scene);

}  // namespace voxcast
