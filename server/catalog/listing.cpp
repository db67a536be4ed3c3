#include "catalog/listing.h"

#include <algorithm>
#include <unordered_set>

#include "formats/format.h"

namespace voxcast {
namespace fs = std::filesystem;
namespace {

class Listing {
public:
    explicit Listing(const RawOptions& raw) : raw_(raw) {}

    void addRoot(const ServedPaths::Root& root) {
        add(root.source, /*named=*/true);
        if (!root.folder) return;
        for (std::vector<fs::path> pending{""}; !pending.empty();) {
            const fs::path folder = std::move(pending.back());
            pending.pop_back();
            addChildren(root, folder, pending);
        }
    }

    std::vector<CatalogEntry> entries() && {
        std::vector<CatalogEntry> entries;
        // A data file may have been met before its header, so only now is it known for one.
        for (Found& found : found_) {
            if (!isCompanion(found.path)) entries.push_back(std::move(found.entry));
        }
        std::ranges::stable_sort(entries, {}, &CatalogEntry::id);
        const auto repeats = std::ranges::unique(entries, {}, &CatalogEntry::id);
        entries.erase(repeats.begin(), repeats.end());
        return entries;
    }

private:
    struct Found {
        fs::path path;
        CatalogEntry entry;
    };

    [[nodiscard]] bool isCompanion(const fs::path& path) const {
        return companions_.contains(path.lexically_normal().native());
    }

    void addChildren(const ServedPaths::Root& root, const fs::path& folder, std::vector<fs::path>& pending) {
        std::error_code error;
        for (fs::directory_iterator entry(root.source.path() / folder, error), end; !error && entry != end;
             entry.increment(error)) {
            const fs::path name = entry->path().filename();
            if (name.native().starts_with('.') || isCompanion(entry->path())) continue;
            // A linked folder is either outside or listed under its own name, so none is entered,
            // and there can be no loop.
            std::error_code unreadable;
            const bool isFolder = !entry->is_symlink(unreadable) && entry->is_directory(unreadable);
            if (!isFolder && !entry->is_regular_file(unreadable)) continue;
            const fs::path relative = folder / name;
            add(root.source.child(relative, root.prefix + relative.native()), /*named=*/false);
            if (isFolder) pending.push_back(relative);
        }
    }

    void add(const Source& source, bool named) {
        std::optional<Contents> contents;
        try {
            contents = identifySource(source, raw_, named);
        } catch (const Error&) {
            // Unreadable, just removed, or a link that leaves the served paths.
            return;
        }
        if (!contents) return;
        for (const fs::path& companion : contents->companions) {
            if (companion != source.path()) companions_.insert(companion.lexically_normal().native());
        }
        for (const Member& member : contents->members) {
            std::string id = source.name();
            if (!member.key.empty()) id.append(kKeySeparator).append(member.key);
            std::string name = member.title.empty() ? source.path().filename().native() : member.title;
            found_.push_back({source.path(), {std::move(id), std::move(name), contents->format}});
        }
    }

    const RawOptions& raw_;
    std::vector<Found> found_;
    std::unordered_set<std::string> companions_;
};

}  // namespace

std::vector<CatalogEntry> listVolumes(const ServedPaths& served, const RawOptions& raw) {
    Listing listing(raw);
    for (const ServedPaths::Root& root : served.roots()) listing.addRoot(root);
    return std::move(listing).entries();
}

}  // namespace voxcast
