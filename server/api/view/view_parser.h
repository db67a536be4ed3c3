#pragma once

#include "api/json/json.h"
#include "api/view/view_constants.h"
#include "render/view/view.h"

namespace voxcast {

/// Checks a view document and applies its presets. `defaultVolume` serves where it names none. Throws
/// an Error that names the field at fault.
View parseView(const Json& document, const std::string& defaultVolume);

/// `document` after a JSON merge patch, in which setting the camera's fov or height removes the other.
Json patchedView(Json document, const Json& patch);

}  // namespace voxcast
