#pragma once

#include "api/json/json.h"
#include "api/view/view_constants.h"
#include "render/view/view.h"

namespace voxcast {

/// Checks a view document and applies its presets. `defaultVolume` is used if the document names no volume.
/// Throws an Error that names the field at fault.
View parseView(const Json& document, const std::string& defaultVolume);

/// Returns `document` after a JSON merge patch. Setting the camera's fov removes its height, and the reverse.
Json patchedView(Json document, const Json& patch);

}  // namespace voxcast
