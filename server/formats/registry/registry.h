#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/reader/format.h"

namespace voxcast {

/// Nothing for a stray file or a plain folder. Throws if `source` cannot be read.
std::optional<Contents> identifySource(const Source& source, const RawOptions& raw, bool named);

/// As identifySource(), for a folder that is taken to hold `entries`.
std::optional<Contents> identifyFolder(const Source& folder, std::vector<FolderEntry> entries,
                                       const RawOptions& raw, bool named);

/// Reads the header of the volume `key` at `source`; the key is empty where there is only one.
OpenedVolume openSource(const Source& source, const std::string& key, const RawOptions& raw, bool named);

}  // namespace voxcast
