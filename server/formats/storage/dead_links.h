#pragma once

#include <string>
#include <vector>

#include "formats/storage/source.h"

namespace voxcast {

/// Returns the names of a folder's links that lead nowhere or out of bounds, in natural order.
/// Source::entries() leaves these out.
std::vector<std::string> deadLinksIn(const Source& folder);

}  // namespace voxcast
