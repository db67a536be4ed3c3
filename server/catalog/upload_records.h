#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "formats/storage/source.h"

// Each uploaded file has a record beside it, so that every replica and every later release can tell it from
// the owner's files. A record is an empty file whose name holds all its data; docs/protocol.md defines the
// names.
namespace voxcast {

/// The hidden sub-folder in which a folder keeps its records.
inline constexpr const char* kRecordsFolder = ".voxcast-uploads";

/// This record says that a folder was made for an upload, and so is removed with its last upload.
inline constexpr const char* kMadeFolderRecord = "v1-folder";

/// Returns the name of the record for `file`. It matches no other file of the same name, nor this file once
/// it is renamed or written to.
std::string recordOf(const FolderEntry& file);

/// The records of one folder.
class UploadRecords {
public:
    /// `entries` must be the entries of `folder`.
    UploadRecords(const Source& folder, const std::vector<FolderEntry>& entries);

    [[nodiscard]] bool includes(const FolderEntry& entry) const;

private:
    std::unordered_set<std::string> records_;
};

}  // namespace voxcast
