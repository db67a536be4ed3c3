#pragma once

#include "api/json/json.h"
#include "render/view/view.h"

namespace voxcast {

inline constexpr int kViewVersion = 1;
inline constexpr std::size_t kMaxCurvePoints = 1024;
/// A pane keeps its `viewer`, in which a value costs many times its text.
inline constexpr std::size_t kMaxViewerValues = 32768;

/// Checks a view document and applies its presets. `defaultVolume` serves where it names none. Throws
/// an Error that names the field at fault.
View parseView(const Json& document, const std::string& defaultVolume);

/// `document` after a JSON merge patch, in which setting the camera's fov or height removes the other.
Json patchedView(Json document, const Json& patch);

/// The presets and colour maps, as api/presets gives them.
const Json& presetLibrary();

}  // namespace voxcast
