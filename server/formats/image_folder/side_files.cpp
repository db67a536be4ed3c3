#include "formats/image_folder/side_files.h"

#include <algorithm>
#include <array>
#include <map>

#include "formats/io/text.h"
#include "formats/tiff/settings.h"

namespace voxcast {
namespace {

/// How one program names its file and the settings in it. Without keys for y or z, those sides are as long as
/// x.
struct SideFormat {
    std::string_view suffix;
    std::string_view unit;
    std::array<std::string_view, 3> sizeKeys;
    std::string_view widthKeys;
};

/// These are the files of Bruker's SkyScan, Nikon's CT Pro, Waygate's phoenix datos and Micro-Manager.
constexpr std::array<SideFormat, 4> kSideFormats = {{
    {".log", "um", {"pixelsizeum imagepixelsizeum"}, "resultimagewidthpixels"},
    {".xtekct", "mm", {"voxelsizex", "voxelsizey", "voxelsizez"}, "voxelsx"},
    {".pcr", "mm", {"voxelsizerec"}, "volumesizex"},
    {"metadata.txt", "um", {"pixelsizeum", "", "zstepum"}, "width"},
}};

std::optional<SideFile> readSideFile(const Source& source, const SideFormat& format, std::int64_t step) {
    constexpr std::uint64_t kLongestRead = 256 << 10;
    const InputFile file(source);
    std::string lines = file.head(std::min(file.size(), kLongestRead));
    // The settings are in ASCII, so this is all that UTF-16 needs.
    std::erase(lines, '\0');
    const Settings settings(lines, "=:");
    SideFile side{file.pin(), {}, std::string(format.unit), settings.number(format.widthKeys)};
    for (int axis = 0; axis < 3; ++axis) {
        const std::string_view keys = format.sizeKeys[axis];
        side.voxelSize[axis] = settings.number(keys.empty() ? format.sizeKeys[0] : keys).value_or(0);
    }
    if (side.voxelSize.x <= 0) return std::nullopt;
    // SkyScan numbers its slices by the detector's rows, several of which may make one pixel.
    const double rows =
        std::max(static_cast<double>(step), settings.number("sectiontosectionstep").value_or(1));
    side.voxelSize.z *=
        std::max(rows / std::max(settings.number("undersamplingfactor").value_or(1), 1.0), 1.0);
    return side;
}

}  // namespace

bool isNamedAsSideFile(const std::string& name) {
    return std::ranges::any_of(kSideFormats, [lowered = text::lower(name)](const SideFormat& format) {
        return lowered.ends_with(format.suffix);
    });
}

std::optional<SideFile> findSideFile(const Candidate& folder, const PlaneSequence& sequence,
                                     std::vector<std::string>& warnings) {
    constexpr std::size_t kMostRead = 16;
    // The file whose name shares the longest start with the slices' names is theirs.
    std::multimap<std::ptrdiff_t, std::pair<const FolderEntry*, const SideFormat*>, std::greater<>>
        byLikeness;
    const std::string slice = text::lower(sequence.names.front());
    for (const FolderEntry& entry : folder.entries) {
        const std::string name = text::lower(entry.name);
        for (const SideFormat& format : kSideFormats) {
            if (entry.folder || name.starts_with('.') || !name.ends_with(format.suffix)) continue;
            byLikeness.emplace(std::ranges::mismatch(name, slice).in1 - name.begin(),
                               std::pair(&entry, &format));
        }
    }
    std::optional<SideFile> found;
    std::ptrdiff_t foundLikeness = 0;
    std::size_t read = 0;
    for (const auto& [likeness, named] : byLikeness) {
        if (likeness < foundLikeness || ++read > kMostRead) break;
        std::optional<SideFile> side;
        try {
            side = readSideFile(folder.source.child(named.first->name), *named.second, sequence.step);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled) throw;
            warnings.emplace_back(error.what());
        }
        if (!side) continue;
        if (found && (found->voxelSize != side->voxelSize || found->unit != side->unit)) {
            warnings.push_back(fmt::format("{} and {} give different voxel sizes, so neither is used",
                                           text::excerpt(found->file.source.path().filename().native()),
                                           text::excerpt(named.first->name)));
            return std::nullopt;
        }
        found = std::move(side);
        foundLikeness = likeness;
    }
    return found;
}

}  // namespace voxcast
