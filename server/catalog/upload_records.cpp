#include "catalog/upload_records.h"

#include <algorithm>

#include "formats/storage/stable_hash.h"

namespace voxcast {

std::string recordOf(const FolderEntry& file) {
    // The record leaves out the device, whose number differs between the machines that mount it.
    return fmt::format("v1-{}-{}-{}-{}", nameHashOf(file.name), file.stamp.inode, file.stamp.size,
                       file.stamp.modifiedNanoseconds);
}

std::string nameHashIn(const std::string& record) {
    const std::size_t start = record.find('-') + 1;
    return record.substr(start, record.find('-', start) - start);
}

std::string nameHashOf(const std::string& name) {
    return fmt::format("{:016x}", stableHash(name));
}

bool isRecorded(const std::function<std::optional<FolderEntry>()>& look,
                const std::function<bool(const std::string& record)>& exists) {
    // The tries are limited because a file that its owner is writing never holds still.
    constexpr int kMostTries = 8;
    std::string missing;
    for (int tries = 0; tries < kMostTries; ++tries) {
        const std::optional<FolderEntry> file = look();
        if (!file) return false;
        std::string record = recordOf(*file);
        if (record == missing) return false;
        if (exists(record)) return true;
        missing = std::move(record);
    }
    return false;
}

UploadRecords::UploadRecords(const Source& folder, const std::vector<FolderEntry>& entries)
    : folder_(folder.path()) {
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
    if (records_.empty() || entry.folder) return false;
    if (records_.contains(recordOf(entry))) return true;
    // An upload that was replaced since its entry was read has another record by now.
    const auto look = [&]() -> std::optional<FolderEntry> {
        const std::optional<FileStamp> stamp = stampAt(folder_ / entry.name);
        if (!stamp || stamp == entry.stamp) return std::nullopt;
        return FolderEntry{.name = entry.name, .stamp = *stamp};
    };
    return isRecorded(look, [&](const std::string& record) {
        return stampAt(folder_ / kRecordsFolder / record).has_value();
    });
}

}  // namespace voxcast
