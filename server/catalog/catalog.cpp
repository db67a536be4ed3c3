#include "catalog/catalog.h"

#include <algorithm>
#include <chrono>
#include <mutex>
#include <unordered_map>

#include "catalog/generated.h"
#include "catalog/listing.h"
#include "catalog/served_paths.h"
#include "formats/format.h"
#include "render/log.h"

namespace voxcast {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kRecent = std::chrono::seconds(1);
/// Beyond this many, volumes that nobody holds are forgotten.
constexpr std::size_t kRememberedVolumes = 4096;

/// A volume and the files whose state it reflects.
struct Opened {
    VolumePtr volume;
    std::vector<PinnedFile> files;

    [[nodiscard]] bool current() const { return std::ranges::all_of(files, &PinnedFile::unchanged); }
};

/// The file's name counts, since a raw file's layout can come from it. The id does not, so that
/// two ids for one file share whatever is derived from it.
std::string versionOf(const Source& source, const std::string& key, const std::vector<PinnedFile>& files) {
    std::string stamps;
    for (const auto& [file, stamp] : files) {
        stamps += fmt::format("{} {} {} {} {};", stamp.device, stamp.inode, stamp.size,
                              stamp.modifiedNanoseconds, stamp.changedNanoseconds);
    }
    return fmt::format("{}/{}/{:016x}", source.path().filename().native(), key,
                       std::hash<std::string>{}(stamps));
}

Opened openAs(std::string id, const Source& source, const std::string& key, const RawOptions& raw,
              bool named) {
    OpenedVolume opened = openSource(source, key, raw, named);
    Volume volume{std::move(id), versionOf(source, key, opened.files), std::move(opened.reader)};
    return {std::make_shared<const Volume>(std::move(volume)), std::move(opened.files)};
}

/// Splits PATH::KEY. The key is empty if there is none.
std::pair<std::string, std::string> splitKey(const std::string& id) {
    const std::size_t at = id.rfind(kKeySeparator);
    if (at == std::string::npos || at + kKeySeparator.size() == id.size()) return {id, ""};
    return {id.substr(0, at), id.substr(at + kKeySeparator.size())};
}

}  // namespace

struct Catalog::State {
    struct Remembered {
        std::shared_ptr<const Opened> opened;
        Clock::time_point checked;
    };

    State(const std::vector<fs::path>& paths, const RawOptions& rawOptions)
        : served(paths), raw(rawOptions) {}

    [[nodiscard]] bool generated() const { return served.roots().empty(); }

    [[nodiscard]] Opened openAfresh(const std::string& id) const {
        if (generated()) {
            for (const GeneratedVolume& candidate : generatedVolumes()) {
                if (candidate.volume->id == id) return {candidate.volume};
            }
        }
        // A file's own name may contain the separator, so the whole id is tried first.
        for (const auto& [path, key] : {std::pair{id, std::string()}, splitKey(id)}) {
            if (const auto found = served.resolve(path))
                return openAs(id, found->source, key, raw, found->named);
        }
        constexpr std::size_t kLongestShown = 300;
        fail(ErrorKind::NotFound, "there is no volume \"{}\"", log::oneLine(id.substr(0, kLongestShown)));
    }

    /// Takes the entry's place unless another thread has opened the same version meanwhile.
    VolumePtr remember(const std::string& id, std::shared_ptr<const Opened> opened) {
        const std::lock_guard lock(mutex);
        Remembered& entry = remembered[id];
        if (!entry.opened || entry.opened->volume->version != opened->volume->version) {
            entry.opened = std::move(opened);
        }
        entry.checked = Clock::now();
        VolumePtr volume = entry.opened->volume;
        if (remembered.size() > kRememberedVolumes) {
            std::erase_if(remembered,
                          [](const auto& other) { return other.second.opened->volume.use_count() == 1; });
        }
        return volume;
    }

    [[nodiscard]] Remembered recall(const std::string& id) const {
        const std::lock_guard lock(mutex);
        const auto found = remembered.find(id);
        return found == remembered.end() ? Remembered{} : found->second;
    }

    /// Leaves the entry alone if another thread has already replaced `stale`.
    void forget(const std::string& id, const std::shared_ptr<const Opened>& stale) {
        const std::lock_guard lock(mutex);
        const auto found = remembered.find(id);
        if (found != remembered.end() && found->second.opened == stale) remembered.erase(found);
    }

    const ServedPaths served;
    const RawOptions raw;
    /// Guards `remembered`, and is never held while the disk is used.
    mutable std::mutex mutex;
    std::unordered_map<std::string, Remembered> remembered;
};

Catalog::Catalog(const std::vector<fs::path>& served, const RawOptions& raw)
    : state_(std::make_unique<State>(served, raw)) {}

Catalog::~Catalog() = default;

std::vector<CatalogEntry> Catalog::list() const {
    if (!state_->generated()) return listVolumes(state_->served, state_->raw);
    std::vector<CatalogEntry> entries;
    for (const auto& [name, volume] : generatedVolumes()) {
        entries.push_back({volume->id, name, volume->header().format});
    }
    std::ranges::sort(entries, {}, &CatalogEntry::id);
    return entries;
}

VolumePtr Catalog::open(const std::string& id) {
    if (const auto known = state_->recall(id).opened) {
        if (known->current()) return state_->remember(id, known);
        state_->forget(id, known);
    }
    return state_->remember(id, std::make_shared<const Opened>(state_->openAfresh(id)));
}

VolumePtr Catalog::findRecent(const std::string& id) const {
    const State::Remembered known = state_->recall(id);
    return known.opened && Clock::now() - known.checked < kRecent ? known.opened->volume : nullptr;
}

VolumePtr openLocalVolume(const fs::path& path, const RawOptions& raw) {
    std::error_code error;
    const auto [file, key] =
        fs::exists(path, error) ? std::pair{path.native(), std::string()} : splitKey(path);
    const fs::path absolute = checkedAbsolute(file);
    std::string id = absolute.filename();
    const Source source(absolute, id, nullptr);
    if (!key.empty()) id.append(kKeySeparator).append(key);
    return openAs(std::move(id), source, key, raw, /*named=*/true).volume;
}

}  // namespace voxcast
