#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "formats/storage/source.h"

// Which files were uploaded is kept beside them, so that every replica and every later release can tell.
// Each record is an empty file whose name says it all; docs/protocol.md defines the names.
namespace voxcast {

/// The hidden folder for the records of the folder that holds it.
inline constexpr const char* kRecordsFolder = ".voxcast-uploads";

/// The record that a folder was made for an upload, and so goes with the last one.
inline constexpr const char* kMadeFolderRecord = "v1-folder";

/// It matches no other file under the same name, nor this one once it is renamed or written to.
std::string recordOf(const FolderEntry& file);

/// The records of one folder.
class UploadRecords {
public:
    /// `entries` are those of `folder`.
    UploadRecords(const Source& folder, const std::vector<FolderEntry>& entries);

    [[nodiscard]] bool includes(const FolderEntry& entry) const;

private:
    std::unordered_set<std::string> records_;
};

}  // namespace voxcast
