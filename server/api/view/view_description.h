#pragma once

#include "api/json/json.h"
#include "render/scene/scene.h"

namespace voxcast {

/// A view with every default filled in, which renders the same picture.
Json describeScene(const Scene& scene);

}  // namespace voxcast
