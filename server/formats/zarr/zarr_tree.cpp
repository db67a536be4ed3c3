#include "formats/zarr/zarr_tree.h"

#include <algorithm>
#include <array>

#include "render/base/cancellation.h"

namespace voxcast::zarr {
namespace {

constexpr std::array<std::string_view, 3> kMarkers = {"zarr.json", ".zgroup", ".zarray"};

std::string readDocument(const Source& source, std::vector<PinnedFile>& files) {
    constexpr std::uint64_t kLongestDocument = 64 << 20;
    const InputFile file(source);
    if (file.size() > kLongestDocument) source.reject("is too long for metadata");
    files.push_back(file.pin());
    return file.head(file.size());
}

std::string joined(const std::string& folder, const std::string& name) {
    return folder.empty() ? name : folder + '/' + name;
}

void search(const Source& folder, const StoredVolume& here, int depthLeft, std::vector<StoredVolume>& found) {
    bool image = false;
    bool array = false;
    try {
        std::vector<PinnedFile> files;
        const Attributes attributes = readAttributes(folder, files);
        array = attributes.isArray;
        image = !array && !attributes.datasets.empty();
        // xarray keeps an axis's coordinates, and single numbers, in arrays beside the data.
        const bool coordinates = attributes.dimensions == std::vector{folder.path().filename().native()};
        if (array && !here.path.empty() && (coordinates || attributes.isScalar)) return;
    } catch (const Error&) {
        stopIfUnwanted();
        // A damaged node is listed as an array, so that opening it tells the cause.
        array = true;
    }
    if (image || array) found.push_back({.path = here.path, .label = here.label, .multiscale = image});
    if (array || depthLeft == 0) return;
    if (image) {
        const Source labels = folder.child("labels");
        if (!here.label && labels.kind() == Source::Kind::Folder)
            search(labels, {.path = joined(here.path, "labels"), .label = true}, depthLeft - 1, found);
        return;
    }
    for (const FolderEntry& entry : folder.entries()) {
        const Source child = folder.child(entry.name);
        if (entry.folder && !entry.name.starts_with('.') && isNode(child))
            search(child, {.path = joined(here.path, entry.name), .label = here.label}, depthLeft - 1, found);
    }
}

}  // namespace

bool marksNode(std::string_view fileName) {
    return std::ranges::count(kMarkers, fileName) > 0;
}

bool isNode(const Source& folder) {
    return std::ranges::any_of(kMarkers, [&](std::string_view name) { return !folder.child(name).absent(); });
}

Attributes readAttributes(const Source& folder, std::vector<PinnedFile>& files) {
    if (const Source file = folder.child("zarr.json"); !file.absent())
        return parseAttributes(file, readDocument(file, files));
    const Source file = folder.child(".zattrs");
    Attributes attributes = file.absent() ? Attributes{} : parseAttributes(file, readDocument(file, files));
    attributes.isArray = !folder.child(".zarray").absent();
    return attributes;
}

Array readArray(const Source& folder, std::vector<PinnedFile>& files) {
    files.push_back(folder.pin());
    const Source file = folder.child(folder.child("zarr.json").absent() ? ".zarray" : "zarr.json");
    Array array{folder, parseArrayMetadata(file, readDocument(file, files))};
    // Some writers of OME-Zarr 0.2 nest their chunks without saying so, and all would seem to be missing.
    ArrayMetadata& metadata = array.metadata;
    if (metadata.keyPrefix.empty() && folder.child("0").kind() == Source::Kind::Folder)
        metadata.separator = '/';
    return array;
}

std::vector<StoredVolume> findVolumes(const Source& root) {
    constexpr int kDeepest = 12;
    std::vector<StoredVolume> volumes;
    search(root, {}, kDeepest, volumes);
    const bool lone = std::ranges::count(volumes, false, &StoredVolume::label) == 1;
    // An image is found before its labels.
    const std::string labels = lone ? joined(volumes.front().path, "labels/") : "";
    for (StoredVolume& volume : volumes) {
        if (!lone || volume.label)
            volume.key = volume.path.substr(volume.path.starts_with(labels) ? labels.size() : 0);
    }
    return volumes;
}

}  // namespace voxcast::zarr
