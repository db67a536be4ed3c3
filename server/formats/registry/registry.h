#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/reader/format.h"

namespace voxcast {

/// Returns what `source` holds, or nothing for a stray file or a plain folder. Throws if `source` cannot be
/// read.
std::optional<Contents> identifySource(const Source& source, const RawOptions& raw, bool named);

/// Identifies a folder as identifySource() does, but takes it to hold `entries`.
std::optional<Contents> identifyFolder(const Source& folder, std::vector<FolderEntry> entries,
                                       const RawOptions& raw, bool named);

/// Reads the header of the volume `key` at `source`. The key is empty where the source holds only one volume.
OpenedVolume openSource(const Source& source, const std::string& key, const RawOptions& raw, bool named);

}  // namespace voxcast
