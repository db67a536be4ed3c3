#include "catalog/uploads/uploads.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "catalog/ids.h"
#include "catalog/served_paths.h"
#include "catalog/upload_records.h"
#include "catalog/uploads/staged_file.h"
#include "catalog/uploads/upload_rules.h"
#include "catalog/uploads/uploaded_files.h"
#include "formats/io/text.h"
#include "formats/registry/registry.h"
#include "render/base/bytes.h"
#include "render/base/result.h"

namespace voxcast {
namespace fs = std::filesystem;
namespace {

/// Where an id leads: the names of the folders below a served one, and the last name.
struct Place {
    std::string id;
    const ServedPaths::Root* root = nullptr;
    std::vector<std::string> folders;
    std::string name;
};

Place placeOf(const ServedPaths& served, const std::string& id) {
    checkUploadId(id);
    std::vector<std::string> prefixes;
    for (const ServedPaths::Root& root : served.roots()) {
        if (!root.folder) continue;
        prefixes.push_back(root.prefix);
        if (!id.starts_with(root.prefix)) continue;
        Place place{id, &root, text::split(id.substr(root.prefix.size()), "/")};
        place.name = std::move(place.folders.back());
        place.folders.pop_back();
        return place;
    }
    fail(ErrorKind::BadRequest, "{} is in no served folder: start it with {}", shownId(id),
         fmt::join(prefixes, " or "));
}

/// Opens the served folder, and then the folders on the way to `place` as far as they exist.
std::vector<OpenFolder> openWayTo(const Place& place) {
    std::vector<OpenFolder> way;
    way.emplace_back(place.root->source);
    for (const std::string& name : place.folders) {
        std::optional<OpenFolder> next = way.back().enter(name);
        if (!next) break;
        way.push_back(std::move(*next));
    }
    return way;
}

bool arrives(const std::vector<OpenFolder>& way, const Place& place) {
    return way.size() > place.folders.size();
}

void tidy(const std::vector<OpenFolder>& way) {
    for (std::size_t i = way.size() - 1; i > 0; --i) tidy(way[i - 1], way[i]);
}

bool isVolume(const Source& source) {
    const std::optional<Contents> contents = identifySource(source, {}, false);
    return contents && !contents->members.empty();
}

/// Returns the files of the volume `key` that no other volume in the folder needs.
std::set<fs::path> filesOnlyOf(const Source& folder, const Contents& contents, const std::string& key) {
    std::set<fs::path> files;
    for (const PinnedFile& file : openSource(folder, key, {}, false).files) files.insert(file.source.path());
    for (const Member& other : contents.members) {
        if (other.key == key || contents.members.size() == 1) continue;
        Result<OpenedVolume> opened = attempt([&] { return openSource(folder, other.key, {}, false); });
        if (!opened.ok()) continue;
        for (const PinnedFile& file : opened.value().files) files.erase(file.source.path());
    }
    return files;
}

/// Removes the uploaded files of the volume `key` in `folder`, or of all its volumes if the key is empty.
/// Returns how many.
std::size_t removeSeries(const OpenFolder& folder, const std::string& key) {
    const std::optional<Contents> contents = identifySource(folder.source(), {}, false);
    if (!contents) return 0;
    const auto wanted = key.empty() ? std::set<fs::path>() : filesOnlyOf(folder.source(), *contents, key);
    std::size_t count = 0;
    for (const fs::path& companion : contents->companions) {
        if (companion.parent_path() != folder.source().path()) continue;
        if (key.empty() || (wanted.contains(companion) && folder.file(companion.filename())))
            count += removeUploads(folder, companion.filename());
    }
    return count;
}

/// Removes the uploads that are left once a folder holds no volume, such as a DICOMDIR or a report that came
/// with the slices. They are not listed, so nobody could ask to delete them.
void removeStrays(const OpenFolder& folder) {
    const std::vector<FolderEntry> entries = folder.source().entries();
    const auto matters = [&](const FolderEntry& entry) {
        return !entry.name.starts_with('.') &&
               (!isUpload(folder, entry.name) || isVolume(folder.source().child(entry.name)));
    };
    if (isVolume(folder.source()) || std::ranges::any_of(entries, matters)) return;
    for (const FolderEntry& entry : entries) {
        if (!entry.folder) removeUploads(folder, entry.name);
    }
}

/// Returns whether `folder` is a volume, and holds no other that would be lost with it.
bool isOneSeries(const Source& folder) {
    const std::optional<Contents> contents = identifySource(folder, {}, false);
    if (!contents || contents->members.empty()) return false;
    const std::set<fs::path> own(contents->companions.begin(), contents->companions.end());
    return std::ranges::all_of(folder.entries(), [&](const FolderEntry& entry) {
        const Source child = folder.child(entry.name);
        return entry.name.starts_with('.') || own.contains(child.path()) ||
               (!entry.folder && !isVolume(child));
    });
}

[[noreturn]] void failAsTaken(const std::string& id, Uploads::IfTaken ifTaken) {
    if (ifTaken == Uploads::IfTaken::Replace)
        fail(ErrorKind::Forbidden, "{} is not an upload, and only those can be replaced", shownId(id));
    fail(ErrorKind::Conflict, "{} exists already; to replace an upload, ask to overwrite it", shownId(id));
}

/// Refuses an upload that may not go to `place`, as far as `head`, the start of the file, tells.
void checkPlace(const std::vector<OpenFolder>& way, const Place& place, Uploads::IfTaken ifTaken,
                OwnersFilesCache& owners, std::string_view head) {
    const OpenFolder& folder = way.back();
    if (arrives(way, place) && folder.holds(place.name)) {
        if (ifTaken == Uploads::IfTaken::Refuse || !isWhollyUploaded(folder, place.name))
            failAsTaken(place.id, ifTaken);
        if (folder.holdsFolder(place.name) && !isOneSeries(folder.source().child(place.name))) {
            fail(ErrorKind::Conflict, "{} is a folder with other uploads in it; delete those first",
                 shownId(place.id));
        }
    }
    for (const OpenFolder& ancestor : way) checkAncestor(ancestor);
    if (arrives(way, place)) checkBeside(owners.of(folder), folder, place.name, head);
}

}  // namespace

/// An upload that is staged on the disk, and is checked and published when it is complete.
class Uploads::Incoming final : public Upload {
public:
    Incoming(Uploads& uploads, Place place, IfTaken ifTaken, const std::vector<OpenFolder>& way)
        : uploads_(uploads), place_(std::move(place)), ifTaken_(ifTaken), file_(way.back(), way.front()) {}

    void checkRoomFor(std::uint64_t bytes) const {
        if (bytes > file_.freeBytes())
            fail(ErrorKind::DiskFull, "the server's disk has no room for {}", describeBytes(bytes));
    }

    void append(std::string_view bytes) override {
        size_ += bytes.size();
        uploads_.checkSize(size_);
        head_ += bytes.substr(0, kUploadHeadBytes - head_.size());
        file_.append(bytes);
    }

    std::uint64_t finish() override {
        if (size_ == 0) fail(ErrorKind::BadRequest, "the body is empty; it must be the file to upload");
        store(recordOf(file_.seal(place_.name)));
        uploads_.onWritten_(place_.id);
        return size_;
    }

private:
    void store(const std::string& record) {
        const std::lock_guard lock(uploads_.foldersMutex_);
        std::vector<OpenFolder> way = openWayTo(place_);
        checkPlace(way, place_, ifTaken_, uploads_.owners_, head_);
        try {
            while (!arrives(way, place_)) extend(way);
            // The record reaches the disk first. A record without its file is harmless, but a file without
            // its record could never be replaced or deleted.
            addRecord(way.back(), record);
            // Even a folder that was there may not be on the disk yet, if another process has just made it.
            for (const OpenFolder& folder : way) folder.sync();
            const bool stored = file_.publish(way.back(), place_.name) ||
                                (ifTaken_ == IfTaken::Replace && file_.replace(way.back(), place_.name));
            if (!stored) failAsTaken(place_.id, ifTaken_);
        } catch (const Error&) {
            const std::optional<FolderEntry> named = way.back().file(place_.name);
            if (!named || recordOf(*named) != record) removeRecord(way.back(), record);
            tidy(way);
            throw;
        }
    }

    void extend(std::vector<OpenFolder>& way) const {
        const std::string& name = place_.folders[way.size() - 1];
        const bool made = way.back().makeFolder(name);
        way.push_back(way.back().enterExisting(name));
        try {
            if (made) addRecord(way.back(), kMadeFolderRecord);
        } catch (const Error&) {
            // Without its record, tidy() would take the folder for the owner's.
            way.back().removeFolder(kRecordsFolder);
            way.pop_back();
            way.back().removeFolder(name);
            throw;
        }
    }

    Uploads& uploads_;
    Place place_;
    IfTaken ifTaken_;
    StagedFile file_;
    std::uint64_t size_ = 0;
    std::string head_;
};

void Uploads::checkSize(std::uint64_t bytes) const {
    if (bytes <= mostBytes_) return;
    fail(ErrorKind::TooLarge, "the upload passes the limit of {} bytes ({}), which --max-upload sets",
         mostBytes_, describeBytes(mostBytes_));
}

std::unique_ptr<Upload> Uploads::begin(const std::string& id, std::optional<std::uint64_t> length,
                                       IfTaken ifTaken) {
    Place place = placeOf(catalog_.served(), id);
    checkSize(length.value_or(0));
    const std::lock_guard lock(foldersMutex_);
    // The id may be that of a generated volume or of another served path.
    const bool served = catalog_.holds(id);
    const std::vector<OpenFolder> way = openWayTo(place);
    if (served && !(arrives(way, place) && way.back().holds(place.name))) failAsTaken(id, ifTaken);
    checkPlace(way, place, ifTaken, owners_, "");

    auto upload = std::make_unique<Incoming>(*this, std::move(place), ifTaken, way);
    upload->checkRoomFor(length.value_or(0));
    return upload;
}

void Uploads::remove(const std::string& id) {
    const auto [path, key] = splitKey(id);
    const auto matches = catalog_.served().resolve(path);
    const std::lock_guard lock(foldersMutex_);
    std::size_t count = 0;
    if (!matches.empty() && matches.back().named) {
        const Source& served = matches.back().source;
        if (served.kind() == Source::Kind::Folder) count = removeSeries(OpenFolder(served), key);
    } else {
        const Place place = placeOf(catalog_.served(), path);
        if (!catalog_.holds(path)) fail(ErrorKind::NotFound, "there is no volume {}", shownId(id));
        std::vector<OpenFolder> way = openWayTo(place);
        if (arrives(way, place) && way.back().file(place.name)) {
            if (key.empty()) count = removeUploads(way.back(), place.name);
        } else if (auto folder = arrives(way, place) ? way.back().enter(place.name) : std::nullopt) {
            count = removeSeries(way.emplace_back(std::move(*folder)), key);
            if (count > 0) removeStrays(way.back());
        }
        if (count > 0) tidy(way);
    }
    if (count > 0) return onWritten_(id);
    if (key.empty())
        fail(ErrorKind::Forbidden, "{} is not an upload, and only those can be deleted", shownId(id));
    fail(ErrorKind::BadRequest, "{} has no uploaded file to itself; if {} is an upload, delete that",
         shownId(id), shownId(path));
}

void Uploads::removeAbandoned() const {
    for (const ServedPaths::Root& root : catalog_.served().roots()) {
        if (root.folder) removeAbandonedFiles(OpenFolder(root.source));
    }
}

}  // namespace voxcast
