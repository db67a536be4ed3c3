// Folders with a TIFF or PNG file for each slice, and single PNG files.

#include "formats/image_folder/image_folder.h"

#include <algorithm>
#include <set>

#include "formats/image_folder/plane_names.h"
#include "formats/io/parallel.h"
#include "formats/io/text.h"
#include "formats/png/png_file.h"
#include "formats/tiff/image_stack.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/ome_xml.h"

namespace voxcast {
namespace {

/// Whether a file is a stack itself, or belongs to one that OME-XML describes.
bool isMoreThanSlice(const InputFile& file, ImageFile& picture, const PixelLayout& layout) {
    const std::string description = picture.description();
    if (looksLikeOmeXml(description)) {
        const std::vector<OmeImage> images = parseOmeXml(file.source(), description).images;
        if (images.size() != 1 || images[0].size != std::array<std::int64_t, 3>{1, layout.samples, 1})
            return true;
    }
    // A slice may have kept the description of the stack that it was cut from.
    const std::optional<ImageJDescription> imageJ = parseImageJDescription(description);
    const std::uint64_t pageBytes = byteSize(layout.type) * layout.width * layout.height * layout.samples;
    const std::int64_t images = imageJ ? imageJ->images.value_or(1) : 1;
    return (images > 1 && file.size() / pageBytes >= static_cast<std::uint64_t>(images)) ||
           picture.hasSeveralPages();
}

/// Looks at three files at most. One odd or damaged file does not count against the sequence, so that
/// opening it can name that file.
bool holdsSlices(const Source& folder, const std::vector<std::string>& names) {
    std::vector<PixelLayout> layouts;
    std::size_t stacks = 0;
    for (const std::size_t index : std::set<std::size_t>{0, names.size() / 2, names.size() - 1}) {
        try {
            const InputFile file(folder.child(names[index]));
            const std::unique_ptr<ImageFile> picture = openImageFile(file);
            const PixelLayout layout = picture->select({});
            if (isMoreThanSlice(file, *picture, layout)) {
                ++stacks;
            } else if (std::ranges::count(layouts, layout) > 0) {
                return true;
            } else {
                layouts.push_back(layout);
            }
        } catch (const Error&) {
            continue;
        }
    }
    return stacks == 0 && layouts.size() == 1;
}

std::vector<SliceSequence> numberedFilesIn(const Candidate& candidate) {
    std::vector<std::string> names;
    for (const FolderEntry& entry : candidate.entries) {
        if (!entry.folder) names.push_back(entry.name);
    }
    return findSliceSequences(names);
}

/// The patterns are the keys, but that of a lone sequence, or of one that dwarfs all others, is empty.
std::vector<SliceSequence> sequencesIn(const Candidate& candidate) {
    std::vector<SliceSequence> sequences = numberedFilesIn(candidate);
    std::erase_if(sequences, [&](const SliceSequence& sequence) {
        return !holdsSlices(candidate.source, sequence.names);
    });
    std::ranges::stable_sort(sequences, std::greater{},
                             [](const SliceSequence& sequence) { return sequence.names.size(); });
    if (sequences.size() == 1 ||
        (sequences.size() > 1 && sequences[0].names.size() > 2 * sequences[1].names.size()))
        sequences[0].pattern.clear();
    return sequences;
}

std::string formatOf(const SliceSequence& sequence) {
    return text::lower(sequence.names.front()).ends_with(".png") ? "png" : "tiff";
}

/// Checks the header of every slice, and takes the calibration from the first.
OpenedVolume openSlices(const Source& source, VolumeHeader header, const std::vector<Source>& slices,
                        std::vector<Axis> axes) {
    ImageStack stack{.files = std::vector<PinnedFile>(slices.size(), {source}), .axes = std::move(axes)};
    std::vector<PixelLayout> layouts(slices.size());
    Calibration calibration;
    inParallel(slices.size(), [&](std::size_t index, std::size_t /*thread*/) {
        const InputFile file(slices[index]);
        const std::unique_ptr<ImageFile> picture = openImageFile(file);
        stack.files[index] = file.pin();
        layouts[index] = picture->select({});
        if (index == 0) {
            picture->describeLook(header);
            calibration = calibrationOf(file.source(), *picture);
        }
        if (isMoreThanSlice(file, *picture, layouts[index]))
            file.source().reject("is a stack of its own, not a slice");
    });

    // The odd one out may be the first.
    const std::size_t usual = layouts.size() > 2 && layouts[1] == layouts[2] ? 1 : 0;
    stack.layout = layouts[usual];
    for (std::size_t index = 0; index < slices.size(); ++index) {
        if (layouts[index] != stack.layout) {
            slices[index].reject("its size or type differs from the other slices': {}, not {}",
                                 layouts[index].text(), stack.layout.text());
        }
        stack.pages.push_back({.file = index});
    }
    return openImageStack(source, std::move(header), calibration, std::move(stack));
}

Contents contentsOf(const Source& folder, const std::vector<SliceSequence>& sequences) {
    Contents contents{.members = {}};
    for (const SliceSequence& sequence : sequences) {
        if (contents.format.empty()) contents.format = formatOf(sequence);
        contents.members.push_back(memberOf(folder, sequence.pattern, sequence.pattern));
        for (const std::string& name : sequence.names) contents.companions.push_back(folder.path() / name);
    }
    return contents;
}

std::optional<Contents> identifyImageFolder(const Candidate& candidate) {
    if (!candidate.folder) {
        // A PNG file that nobody asked for is hardly ever a scan.
        if (!candidate.named || candidate.gzip || !startsLikePng(candidate.head)) return std::nullopt;
        return Contents{.format = "png"};
    }
    const std::vector<SliceSequence> sequences = sequencesIn(candidate);
    if (sequences.empty() && (!candidate.named || numberedFilesIn(candidate).empty())) return std::nullopt;
    return contentsOf(candidate.source, sequences);
}

OpenedVolume openImageFolder(const Candidate& candidate, const std::string& key) {
    const Source& source = candidate.source;
    if (!candidate.folder) {
        if (!key.empty()) refuseKey(source, key, {});
        return openSlices(source, {.format = "png"}, {source}, {});
    }

    const PinnedFile folder = source.pin();
    std::vector<SliceSequence> sequences = sequencesIn(candidate);
    if (sequences.empty()) {
        // The attempt fails, and names the file that keeps these from being one volume.
        sequences = numberedFilesIn(candidate);
        if (!sequences.empty()) sequences.front().pattern.clear();
    }
    const auto sequence = std::ranges::find(sequences, key, &SliceSequence::pattern);
    if (sequence == sequences.end()) refuseKey(source, key, contentsOf(source, sequences).members);
    VolumeHeader header{.format = formatOf(*sequence), .warnings = sequence->warnings};
    if (key.empty() && sequences.size() > 1) {
        header.warnings.push_back(fmt::format(
            "shorter sequences in the folder have keys of their own, such as ::{}", sequences[1].pattern));
    }
    std::vector<Source> slices;
    for (const std::string& name : sequence->names) slices.push_back(source.child(name));
    OpenedVolume opened = openSlices(source, std::move(header), slices, sequence->axes);
    opened.files.push_back(folder);
    return opened;
}

}  // namespace

Format imageFolderFormat() {
    return {identifyImageFolder, openImageFolder, /*takesFolders=*/true};
}

}  // namespace voxcast
