#include "catalog/opened.h"

#include <algorithm>

#include "formats/registry/registry.h"

namespace voxcast {
// The version includes the file's name, since a raw file's layout can come from its name. It leaves out the
// id, so that two ids for one file share whatever is derived from that file.
std::string versionOf(const Source& source, const std::string& key, const std::vector<PinnedFile>& files) {
    std::string stamps;
    for (const auto& [file, stamp] : files) {
        stamps += fmt::format("{} {} {} {} {};", stamp.device, stamp.inode, stamp.size,
                              stamp.modifiedNanoseconds, stamp.changedNanoseconds);
    }
    return fmt::format("{}/{}/{:016x}", source.path().filename().native(), key,
                       std::hash<std::string>{}(stamps));
}

bool Opened::current() const {
    return std::ranges::all_of(files, &PinnedFile::unchanged);
}

Opened openAs(std::string id, const Source& source, const std::string& key, const RawOptions& raw,
              bool named) {
    OpenedVolume opened = openSource(source, key, raw, named);
    Volume volume{std::move(id), versionOf(source, key, opened.files), std::move(opened.reader)};
    return {std::make_shared<const Volume>(std::move(volume)), std::move(opened.files)};
}

}  // namespace voxcast
