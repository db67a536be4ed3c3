#pragma once

#include "formats/reader/raw_options.h"
#include "formats/storage/source.h"
#include "render/volume/volume.h"

namespace voxcast {

/// A volume and the files whose state it reflects.
struct Opened {
    VolumePtr volume;
    std::vector<PinnedFile> files;

    /// Costs a stat for each file.
    [[nodiscard]] bool current() const;
};

/// Differs between any two contents.
std::string versionOf(const Source& source, const std::string& key, const std::vector<PinnedFile>& files);

/// As openSource(), giving the volume its id and version.
Opened openAs(std::string id, const Source& source, const std::string& key, const RawOptions& raw,
              bool named);

}  // namespace voxcast
