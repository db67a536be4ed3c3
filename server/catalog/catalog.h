#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "formats/raw_options.h"
#include "render/volume.h"

namespace voxcast {

struct CatalogEntry {
    std::string id;
    std::string name;
    std::string format;
};

/// Finds and opens the volumes below the served paths, and nothing outside them. Thread-safe.
class Catalog {
public:
    /// Without paths it holds the generated volumes. Throws if a path does not exist.
    Catalog(const std::vector<std::filesystem::path>& served, const RawOptions& raw);
    ~Catalog();

    /// Sorted by id. Waits for the disk.
    [[nodiscard]] std::vector<CatalogEntry> list() const;

    /// The same object for as long as its files are unchanged. Waits for the disk.
    [[nodiscard]] VolumePtr open(const std::string& id);

    /// What open() gave for `id` within the last second, or null. Never waits for the disk.
    [[nodiscard]] VolumePtr findRecent(const std::string& id) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Opens a path from the command line, with its file name as the id. Its owner chose it, so a
/// detached header may name a data file anywhere.
VolumePtr openLocalVolume(const std::filesystem::path& path, const RawOptions& raw);

}  // namespace voxcast
