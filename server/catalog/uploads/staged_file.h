#pragma once

#include <string_view>

#include "catalog/uploads/open_folder.h"

namespace voxcast {

/// A file that is being written and that nobody can see yet. Unless it is published, nothing stays of it.
class StagedFile {
public:
    /// Only a file without a name vanishes when the process is killed, but not every file system has those.
    enum class Naming { NoneIfPossible, Hidden };

    /// It will be published in or below `folder`, whose group and permissions it inherits. A hidden file
    /// goes to `swept` if it can: the folder where removeAbandonedFiles() will look.
    StagedFile(const OpenFolder& folder, const OpenFolder& swept, Naming naming = Naming::NoneIfPossible);
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile();

    [[nodiscard]] std::uint64_t freeBytes() const;
    void append(std::string_view bytes);

    /// Waits until the disk has it all. Returns the entry that it will be under the name `name`.
    FolderEntry seal(std::string name);

    /// Atomic. Returns false, having changed nothing, where the name is taken.
    bool publish(const OpenFolder& folder, const std::string& name);

private:
    bool createHidden(const OpenFolder& folder);

    Descriptor file_;
    /// Both are empty for a file without a name.
    Descriptor hiddenIn_;
    std::string hiddenName_;
};

/// Removes the hidden files in `folder` that a killed process was staging.
void removeAbandonedFiles(const OpenFolder& folder);

}  // namespace voxcast
