#include "catalog/uploads/staged_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <limits>
#include <random>

#include "catalog/ids.h"

namespace voxcast {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kHiddenPrefix = ".voxcast-partial-";
constexpr const char* kDescriptors = "/proc/self/fd";
constexpr int kWriteFlags = O_WRONLY | O_CLOEXEC;

}  // namespace

StagedFile::StagedFile(const OpenFolder& folder, const OpenFolder& swept, Naming naming) {
    if (naming == Naming::NoneIfPossible && ::access(kDescriptors, X_OK) == 0) {
        file_ = ownDescriptor(::openat(folder.descriptor(), ".", kWriteFlags | O_TMPFILE, 0666));
        if (file_.get()) return;
    }
    if (folder.source().pin().stamp.device == swept.source().pin().stamp.device && createHidden(swept))
        return;
    removeAbandonedFiles(folder);
    if (!createHidden(folder)) failOnDisk("cannot write in " + shownId(folder.source().name()));
}

bool StagedFile::createHidden(const OpenFolder& folder) {
    std::random_device random;
    hiddenName_ = fmt::format("{}{:08x}{:08x}", kHiddenPrefix, random(), random());
    hiddenIn_ = ownDescriptor(::fcntl(folder.descriptor(), F_DUPFD_CLOEXEC, 1));
    if (!hiddenIn_.get()) return false;
    file_ =
        ownDescriptor(::openat(hiddenIn_.get(), hiddenName_.c_str(), kWriteFlags | O_CREAT | O_EXCL, 0666));
    if (!file_.get()) return false;
    // The lock ends with the process, which is how removeAbandonedFiles() tells an abandoned file from a live
    // one.
    ::flock(file_.get(), LOCK_EX);
    return true;
}

StagedFile::~StagedFile() {
    // The file is closed first, since NFS keeps a file under another name if it is removed while open.
    file_ = Descriptor();
    if (!hiddenName_.empty()) ::unlinkat(hiddenIn_.get(), hiddenName_.c_str(), 0);
}

std::uint64_t StagedFile::freeBytes() const {
    struct statvfs disk{};
    const bool known = ::fstatvfs(file_.get(), &disk) == 0 && disk.f_blocks > 0;
    return known ? disk.f_bavail * disk.f_frsize : std::numeric_limits<std::uint64_t>::max();
}

void StagedFile::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file_.get(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) failOnDisk("cannot store the upload");
        if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
    }
}

FolderEntry StagedFile::seal(std::string name) {
    if (::fsync(file_.get()) != 0) failOnDisk("cannot store the upload");
    // The time is set by hand because the kernel's own times come in ticks: a write that followed at once
    // could otherwise leave the same time, and the record would still match.
    std::array<timespec, 2> times{};
    std::timespec_get(times.data(), TIME_UTC);
    times[1] = times[0];
    ::futimens(file_.get(), times.data());
    return entryOf(file_.get(), std::move(name));
}

bool StagedFile::publish(const OpenFolder& folder, const std::string& name) {
    int result = 0;
    if (hiddenName_.empty()) {
        const std::string self = fmt::format("{}/{}", kDescriptors, file_.get());
        result = ::linkat(AT_FDCWD, self.c_str(), folder.descriptor(), name.c_str(), AT_SYMLINK_FOLLOW);
    } else {
        const int from = hiddenIn_.get();
        result = ::renameat2(from, hiddenName_.c_str(), folder.descriptor(), name.c_str(), RENAME_NOREPLACE);
        // NFS has links but cannot rename without replacing; FAT and some SMB servers are the other way
        // round.
        if (result != 0 && (errno == EINVAL || errno == ENOSYS))
            result = ::linkat(from, hiddenName_.c_str(), folder.descriptor(), name.c_str(), 0);
    }
    if (result != 0 && errno != EEXIST) failOnDisk("cannot store " + shownId(name));
    return result == 0;
}

void removeAbandonedFiles(const OpenFolder& folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder.source().path(), error), end; !error && entry != end;
         entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (!name.starts_with(kHiddenPrefix) || !folder.file(name)) continue;
        const Descriptor file =
            ownDescriptor(::openat(folder.descriptor(), name.c_str(), kWriteFlags | O_NOFOLLOW));
        if (file.get() && ::flock(file.get(), LOCK_EX | LOCK_NB) == 0) folder.removeFile(name);
    }
}

}  // namespace voxcast
