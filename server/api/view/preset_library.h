#pragma once

#include "api/json/field.h"

namespace voxcast {

/// Returns the presets and colour maps, as the route api/presets gives them.
const Json& presetLibrary();

/// Returns the entry of presetLibrary()[`list`] that `name` asks for. Throws if there is none.
Field libraryEntry(const char* list, const Field& name);

}  // namespace voxcast
