#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "catalog/catalog.h"
#include "catalog/uploads/owners_files.h"

namespace voxcast {

/// One file on its way in. Nothing of it can be seen before finish(), or stays if that is not reached.
class Upload {
public:
    virtual ~Upload() = default;

    virtual void append(std::string_view bytes) = 0;
    /// Returns the file's size, once the upload would outlast a power cut.
    virtual std::uint64_t finish() = 0;
};

/// Adds files to a catalog's served folders, and replaces and removes those that were so added.
/// Thread-safe; everything waits for the disk, and throws the reason for a refusal.
class Uploads {
public:
    /// What to do about an id that exists already.
    enum class IfTaken { Refuse, Replace };

    /// It is told each id that was stored or removed, before the client is.
    using OnWritten = std::function<void(const std::string& id)>;

    Uploads(Catalog& catalog, std::uint64_t mostBytes, OnWritten onWritten)
        : catalog_(catalog), mostBytes_(mostBytes), onWritten_(std::move(onWritten)) {}

    [[nodiscard]] std::uint64_t mostBytes() const { return mostBytes_; }

    /// Refuses at once whatever can be told from the id and the length, if that is known.
    [[nodiscard]] std::unique_ptr<Upload> begin(const std::string& id, std::optional<std::uint64_t> length,
                                                IfTaken ifTaken);

    /// `id` is an uploaded file, or a folder that is a volume, of which only the uploaded files go.
    void remove(const std::string& id);

    /// Clears up after a server that was killed.
    void removeAbandoned() const;

private:
    class Incoming;

    void checkSize(std::uint64_t bytes) const;

    Catalog& catalog_;
    std::uint64_t mostBytes_;
    OnWritten onWritten_;
    /// Keeps a folder that is being tidied away from one that is being filled, and guards `owners_`.
    std::mutex foldersMutex_;
    OwnersFilesCache owners_;
};

}  // namespace voxcast
