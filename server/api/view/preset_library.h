#pragma once

#include "api/json/field.h"

namespace voxcast {

/// The presets and colour maps, as api/presets gives them.
const Json& presetLibrary();

/// The entry of presetLibrary()[`list`] that `name` asks for.
Field libraryEntry(const char* list, const Field& name);

}  // namespace voxcast
