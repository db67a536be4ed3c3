#pragma once

#include "formats/reader/raw_options.h"
#include "formats/storage/source.h"
#include "render/volume/volume.h"

namespace voxcast {

/// A volume and the files whose state it reflects.
struct Opened {
    VolumePtr volume;
    std::vector<PinnedFile> files;

    /// Returns whether every file is unchanged, at the cost of a stat for each.
    [[nodiscard]] bool current() const;
};

/// Returns a string that changes whenever the content of one of `files` does.
std::string versionOf(const Source& source, const std::string& key, const std::vector<PinnedFile>& files);

/// Opens a volume as openSource() does, and gives it its id and version.
Opened openAs(std::string id, const Source& source, const std::string& key, const RawOptions& raw,
              bool named);

}  // namespace voxcast
