#include "catalog/upload_records.h"

#include <algorithm>

#include "formats/storage/stable_hash.h"

namespace voxcast {

std::string recordOf(const FolderEntry& file) {
    // The record leaves out the device, whose number differs between the machines that mount it.
    return fmt::format("v1-{:016x}-{}-{}-{}", stableHash(file.name), file.stamp.inode, file.stamp.size,
                       file.stamp.modifiedNanoseconds);
}

UploadRecords::UploadRecords(const Source& folder, const std::vector<FolderEntry>& entries) {
    const auto found = std::ranges::find(entries, kRecordsFolder, &FolderEntry::name);
    if (found == entries.end() || !found->folder) return;
    // Only the records' names matter, and Source::entries() would stat each file.
    std::error_code error;
    for (std::filesystem::directory_iterator record(folder.path() / kRecordsFolder, error), end;
         !error && record != end; record.increment(error)) {
        records_.insert(record->path().filename());
    }
}

bool UploadRecords::includes(const FolderEntry& entry) const {
    return !records_.empty() && !entry.folder && records_.contains(recordOf(entry));
}

}  // namespace voxcast
