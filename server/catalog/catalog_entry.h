#pragma once

#include <string>

namespace voxcast {

/// One row of the list of volumes and meshes.
struct CatalogEntry {
    std::string id;
    std::string name;
    std::string format;
    bool uploaded = false;
    bool mesh = false;
};

}  // namespace voxcast
