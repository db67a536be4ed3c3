#pragma once

#include <vector>

#include "catalog/catalog_entry.h"
#include "catalog/identity_cache.h"
#include "catalog/served_paths.h"

namespace voxcast {

/// Walks the served paths. It reads headers at most, and only those that changed since its last walk.
class Lister {
public:
    Lister(const ServedPaths& served, const RawOptions& raw);

    /// Returns the entries in no order, and an id may repeat. Whatever cannot be read is left out.
    std::vector<CatalogEntry> list();

private:
    const ServedPaths& served_;
    /// Each served path has its own cache, since the same file may lie below two of them.
    std::vector<IdentityCache> caches_;
};

}  // namespace voxcast
