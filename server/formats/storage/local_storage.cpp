#include "formats/storage/local_storage.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <mutex>

#include "render/base/cancellation.h"
#include "render/base/owned.h"
#include "render/base/result.h"

namespace voxcast {
namespace fs = std::filesystem;
namespace {

std::uint64_t nanoseconds(const timespec& time) {
    return static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000U + time.tv_nsec;
}

FileStamp stampFrom(const struct stat& status) {
    return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
            nanoseconds(status.st_mtim), nanoseconds(status.st_ctim)};
}

/// Returns `path` without links or dots, as far as it exists and can be searched.
fs::path resolved(const fs::path& path) {
    std::error_code error;
    fs::path result = fs::canonical(path, error);
    if (error) result = fs::weakly_canonical(path, error);
    return error ? path.lexically_normal() : result;
}

void closeFolder(DIR* folder) {
    ::closedir(folder);
}

/// An open regular file. It is never mapped, since a mapped file that shrinks kills the process.
class LocalFile final : public FileVersion {
public:
    explicit LocalFile(fs::path path)
        : path_(std::move(path)),
          descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
        if (descriptor_ < 0) fail(ErrorKind::BadFile, "cannot be opened ({})", std::strerror(errno));
        struct stat status{};
        isRegular_ = ::fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
        stamp_ = stampFrom(status);
    }
    LocalFile(const LocalFile&) = delete;
    LocalFile& operator=(const LocalFile&) = delete;
    ~LocalFile() override { ::close(descriptor_); }

    [[nodiscard]] bool isRegular() const { return isRegular_; }

    [[nodiscard]] fs::path canonicalPath() const {
        std::error_code withoutProc;
        const fs::path opened = fs::read_symlink(fmt::format("/proc/self/fd/{}", descriptor_), withoutProc);
        return withoutProc ? resolved(path_) : opened;
    }

    [[nodiscard]] const FileStamp& stamp() const override { return stamp_; }

    [[nodiscard]] std::size_t readSpaced(std::uint64_t offset, std::size_t runBytes, std::uint64_t stride,
                                         std::span<std::byte> into) const override {
        // A disk would otherwise be asked for one short run after another.
        constexpr std::uint64_t kWidestSpacing = 8;
        if (into.size() > runBytes && stride <= kWidestSpacing * runBytes) {
            ::posix_fadvise(descriptor_, static_cast<off_t>(offset),
                            static_cast<off_t>(into.size() / runBytes * stride), POSIX_FADV_WILLNEED);
        }
        std::size_t done = 0;
        while (done < into.size()) {
            stopIfUnwanted();
            const std::size_t inRun = done % runBytes;
            const ssize_t count = ::pread(descriptor_, into.data() + done, runBytes - inRun,
                                          static_cast<off_t>(offset + done / runBytes * stride + inRun));
            if (count == 0) break;
            if (count > 0) {
                done += static_cast<std::size_t>(count);
            } else if (errno != EINTR) {
                fail(ErrorKind::BadFile, "cannot be read ({})", std::strerror(errno));
            }
        }
        // The stamp is checked after every read, or a volume could be made from parts of two versions of the
        // file.
        if (!isIntact()) failAsChangedFile();
        return done;
    }

private:
    [[nodiscard]] bool isIntact() const {
        struct stat status{};
        if (::fstat(descriptor_, &status) != 0) return false;
        FileStamp now = stampFrom(status);
        if (now == stamp_) return true;
        // A file that loses its name gets a new time of change, but its content stays as it was.
        now.changedNanoseconds = stamp_.changedNanoseconds;
        return now == stamp_ && stampAt(path_).value_or(FileStamp{}).inode != stamp_.inode;
    }

    fs::path path_;
    int descriptor_;
    bool isRegular_ = false;
    FileStamp stamp_;
};

/// The files that Storage::hold() keeps open.
class HeldFiles {
public:
    using File = std::shared_ptr<const FileVersion>;

    static HeldFiles& ofThisProcess() {
        static HeldFiles held;
        return held;
    }

    File find(const FileStamp& stamp) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find(files_, stamp, &Entry::first);
        return found == files_.end() ? nullptr : found->second.lock();
    }

    /// Returns false if there is no room, since connections need the descriptors too.
    bool add(const FileStamp& stamp, const File& file) {
        constexpr std::size_t kMostHeld = 128;
        const std::lock_guard lock(mutex_);
        std::erase_if(files_, [](const Entry& entry) { return entry.second.expired(); });
        if (files_.size() == kMostHeld) return false;
        files_.emplace_back(stamp, file);
        return true;
    }

private:
    using Entry = std::pair<FileStamp, std::weak_ptr<const FileVersion>>;

    std::mutex mutex_;
    std::vector<Entry> files_;
};

class LocalStorage final : public Storage {
public:
    explicit LocalStorage(std::optional<AllowedPaths> allowed) : allowed_(std::move(allowed)) {}

    [[nodiscard]] PathKind kindOf(const Path& path) const override {
        if (allowed_ && !allows(resolved(path))) return PathKind::Outside;
        std::error_code error;
        const fs::file_status status = fs::status(path, error);
        if (fs::is_regular_file(status)) return PathKind::File;
        if (fs::is_directory(status)) return PathKind::Folder;
        return fs::exists(status) ? PathKind::Special : PathKind::Missing;
    }

    /// A broken link, or a path that may not be looked at, may stand for a file.
    [[nodiscard]] bool lacks(const Path& path) const override {
        // The cheap test comes first, since kindOf() takes a system call for each part of the path.
        if (stampAt(path) || kindOf(path) != PathKind::Missing) return false;
        std::error_code error;
        for (fs::path above = path; above.has_relative_path(); above = above.parent_path()) {
            if (fs::exists(fs::symlink_status(above, error))) return fs::is_directory(above, error);
            if (error != std::errc::no_such_file_or_directory) return false;
        }
        return true;
    }

    [[nodiscard]] std::optional<FileStamp> stampOf(const Path& path) const override { return stampAt(path); }

    [[nodiscard]] std::vector<FolderEntry> entriesOf(const Path& path,
                                                     const BeforeEntry& before) const override {
        std::vector<FolderEntry> entries;
        const Owned<DIR*, closeFolder> folder(::opendir(path.c_str()));
        if (!folder.get()) return entries;
        while (const dirent* entry = ::readdir(folder.get())) {
            const std::string_view name = entry->d_name;
            if (name == "." || name == "..") continue;
            before(name);
            struct stat status{};
            if (::fstatat(::dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
            // Linked folders are left out, so that no walk can loop. Each is either out of bounds or
            // reachable by its real name.
            if (S_ISLNK(status.st_mode) && (::stat((path / name).c_str(), &status) != 0 ||
                                            S_ISDIR(status.st_mode) || !allows(resolved(path / name)))) {
                continue;
            }
            if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) continue;
            entries.push_back({std::string(name), S_ISDIR(status.st_mode), stampFrom(status)});
        }
        return entries;
    }

    [[nodiscard]] std::optional<std::vector<std::string>> namesIn(const Path& path) const override {
        if (kindOf(path) != PathKind::Folder) return std::nullopt;
        const Owned<DIR*, closeFolder> folder(::opendir(path.c_str()));
        if (!folder.get()) return std::nullopt;
        for (std::vector<std::string> names;;) {
            errno = 0;
            const dirent* const entry = ::readdir(folder.get());
            if (!entry) return errno == 0 ? std::optional(std::move(names)) : std::nullopt;
            if (const std::string_view name = entry->d_name; name != "." && name != "..")
                names.emplace_back(name);
        }
    }

    [[nodiscard]] std::vector<std::string> deadLinksIn(const Path& folder) const override {
        std::vector<std::string> names;
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
             entry.increment(error)) {
            if (std::error_code gone; !entry->is_symlink(gone)) continue;
            const PathKind kind = kindOf(entry->path());
            if (kind == PathKind::Missing || kind == PathKind::Outside)
                names.push_back(entry->path().filename());
        }
        return names;
    }

    [[nodiscard]] std::shared_ptr<const FileVersion> open(const Path& path,
                                                          const FileStamp* pinned) const override {
        if (!pinned) return openAfresh(path);
        if (HeldFiles::File held = HeldFiles::ofThisProcess().find(*pinned)) return held;
        if (stampAt(path).value_or(FileStamp{}) != *pinned) failAsChangedFile();
        HeldFiles::File file = openAfresh(path);
        if (file->stamp() != *pinned) failAsChangedFile();
        return file;
    }

    [[nodiscard]] std::shared_ptr<const FileVersion> hold(const Path& path,
                                                          const FileStamp& pinned) const override {
        HeldFiles& held = HeldFiles::ofThisProcess();
        if (HeldFiles::File file = held.find(pinned)) return file;
        Result<HeldFiles::File> opened = attempt([&] { return open(path, &pinned); });
        return opened.ok() && held.add(pinned, opened.value()) ? opened.value() : nullptr;
    }

private:
    [[nodiscard]] bool allows(const fs::path& canonical) const {
        return !allowed_ || std::ranges::any_of(
                                *allowed_, [&](const fs::path& root) { return isWithin(root, canonical); });
    }

    [[nodiscard]] std::shared_ptr<const FileVersion> openAfresh(const Path& path) const {
        // Merely opening a device can act on it, so the kind of file is checked first.
        const PathKind kind = kindOf(path);
        if (kind == PathKind::Outside) fail(ErrorKind::BadFile, "is outside the served paths");
        if (kind == PathKind::Folder || kind == PathKind::Special)
            fail(ErrorKind::BadFile, "is not a regular file");
        auto file = std::make_shared<const LocalFile>(path);
        // The path may have been swapped for a link or a FIFO since that check, so the opened file is checked
        // again.
        if (!file->isRegular() || (allowed_ && !allows(file->canonicalPath())))
            fail(ErrorKind::Changed, "changed while it was being opened");
        return file;
    }

    /// Without this, any path may be read.
    std::optional<AllowedPaths> allowed_;
};

}  // namespace

std::shared_ptr<const Storage> localStorage(AllowedPaths allowed) {
    return std::make_shared<const LocalStorage>(std::move(allowed));
}

const std::shared_ptr<const Storage>& localStorage() {
    // It is never destroyed, since a listing may still be running when the process exits.
    static const auto& whole =
        *new std::shared_ptr<const Storage>(std::make_shared<const LocalStorage>(std::nullopt));
    return whole;
}

std::optional<FileStamp> stampAt(const fs::path& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) return std::nullopt;
    return stampFrom(status);
}

bool isSettled(const FileStamp& stamp) {
    using namespace std::chrono;
    const std::chrono::nanoseconds changed(stamp.changedNanoseconds);
    const milliseconds step(changed == floor<seconds>(changed) ? 2000 : 20);
    return abs(system_clock::now().time_since_epoch() - changed) > step;
}

}  // namespace voxcast
