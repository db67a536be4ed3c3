#pragma once

#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/served_paths.h"

namespace voxcast {

/// Stands between a path's id and the key of one of its volumes.
inline constexpr std::string_view kKeySeparator = "::";

/// Walks the served paths, reading headers at most. Sorted by id. What cannot be read is left out.
std::vector<CatalogEntry> listVolumes(const ServedPaths& served, const RawOptions& raw);

}  // namespace voxcast
