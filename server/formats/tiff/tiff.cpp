// TIFF stacks: plain, or as ImageJ, tifffile, OME-XML or a microscope describe them.

#include "formats/tiff/tiff.h"

#include <algorithm>

#include "formats/io/text.h"
#include "formats/tiff/acquisition.h"
#include "formats/tiff/image_stack.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/imagej_values.h"
#include "formats/tiff/ome_tiff.h"
#include "formats/tiff/ome_xml.h"
#include "formats/tiff/shape_axes.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

/// Returns those of `directories` that have the same layout as the first, without thumbnails. It raises
/// `paletteSamples` to what any of them needs.
ImageStack findPages(TiffFile& tiff, const std::vector<std::uint64_t>& directories, int& paletteSamples,
                     std::vector<std::string>& warnings) {
    ImageStack stack{.files = {tiff.file().pin()}};
    std::size_t others = 0;
    const auto add = [&](std::uint64_t directory) {
        const PixelLayout layout = tiff.select({directory});
        if (stack.pages.empty()) stack.layout = layout;
        if (layout != stack.layout) {
            ++others;
        } else if (others > 0) {
            tiff.file().source().reject("has a page of another size or type among those of {}",
                                        layout.text());
        } else {
            stack.pages.push_back({.place = {directory}, .coarserLevels = tiff.subDirectories()});
            stack.allowFor(tiff.needs());
            paletteSamples = std::max(paletteSamples, tiff.paletteSamples());
        }
    };
    for (const std::uint64_t directory : directories) {
        tiff.seek(directory);
        if (!tiff.isAuxiliary()) add(directory);
    }
    // Some writers mark every page as reduced.
    if (stack.pages.empty()) std::ranges::for_each(directories, add);
    if (others > 0)
        warnings.push_back(
            fmt::format("its last {} pages have another size or type, and are left out", others));
    return stack;
}

std::vector<Axis> imageJAxes(const Source& source, const ImageJDescription& imageJ, const ImageStack& stack,
                             std::vector<std::string>& warnings) {
    std::vector<Axis> axes;
    for (const char letter : imageJ.order) {
        if (letter == 'c') axes.push_back({AxisRole::Channel, imageJ.channels});
        if (letter == 'z') axes.push_back({AxisRole::Space, imageJ.slices});
        if (letter == 't') axes.push_back({AxisRole::Time, imageJ.frames});
    }
    const std::int64_t count = pageCount(source, axes);
    const std::int64_t images = imageJ.images.value_or(count);
    // Some writers count the samples of colour pages as channels.
    const std::int64_t colorPages = count / imageJ.channels;
    if (imageJ.channels == stack.layout.samples && imageJ.channels > 1 &&
        (images == colorPages || (std::ssize(stack.pages) == colorPages && colorPages > 1))) {
        std::ranges::find(axes, AxisRole::Channel, &Axis::role)->size = 1;
        return axes;
    }
    if (images == count) return axes;
    if (count > 1) {
        warnings.push_back(fmt::format(
            "its channels, slices and frames do not make its {} images, which are taken for slices", images));
    }
    return {{AxisRole::Space, images}};
}

void splitSamples(ImageStack& stack) {
    std::vector<StackPage> pages;
    for (StackPage& page : stack.pages) {
        for (; page.firstSample < stack.layout.samples && std::ssize(pages) < kMostPages; ++page.firstSample)
            pages.push_back(page);
    }
    stack.pages = std::move(pages);
}

/// Makes the pages agree with the axes that a description gave.
void fitPages(const TiffFile& tiff, ImageStack& stack, std::vector<std::string>& warnings) {
    const Source& source = tiff.file().source();
    const std::int64_t wanted = pageCount(source, stack.axes);
    const std::int64_t storedPages = stack.samples ? wanted / stack.layout.samples : wanted;
    if (stack.pages.size() == 1 && storedPages > 1) {
        if (const auto places = tiff.contiguousPages(storedPages)) {
            stack.pages.clear();
            for (const PagePlace& place : *places) stack.pages.push_back({.place = place});
        }
    }
    if (stack.samples) splitSamples(stack);

    const std::int64_t found = std::ssize(stack.pages);
    if (found < wanted)
        source.reject("is truncated: it has {} of the {} images that it describes", found, wanted);
    if (found == wanted) return;
    const bool onlyPlanes = std::ranges::all_of(
        stack.axes, [](const Axis& axis) { return axis.size == 1 || axis.role == AxisRole::Space; });
    if (onlyPlanes) {
        stack.axes = {{AxisRole::Space, found}};
    } else {
        stack.pages.resize(wanted);
    }
    if (wanted > 1) {
        warnings.push_back(fmt::format("it describes {} of its {} pages; the rest are {}", wanted, found,
                                       onlyPlanes ? "taken for further slices" : "left out"));
    }
}

/// Opens a file whose pages are as a microscope's own tags say.
OpenedVolume openAcquisition(TiffFile& tiff, Acquisition acquisition, const std::string& key) {
    const Source& source = tiff.file().source();
    VolumeHeader header{.format = "tiff", .warnings = acquisition.warnings};
    const std::int64_t position = chosenPosition(source, acquisition, key, header.warnings);
    if (acquisition.directories.empty()) acquisition.directories = tiff.directories();
    // The values are measurements, so a palette is never applied to them.
    int paletteSamples = 0;
    ImageStack stack = findPages(tiff, acquisition.directories, paletteSamples, header.warnings);
    tiff.select(stack.pages.front().place);
    tiff.describeLook(header);
    if (!acquisition.channels.empty()) header.channelLabels = acquisition.channels;
    stack.meanings = {tiff.valueMeaning()};
    Calibration calibration = calibrationOf(tiff.resolution(), acquisition.voxelSize, acquisition.unit);
    calibration.times = acquisition.times;
    calibration.interval = acquisition.interval;

    stack.axes = stackAxes(acquisition);
    fitPages(tiff, stack, header.warnings);
    if (tiff.findTag(kZeissLsmTag)) unwrapLsmOffsets(tiff, acquisition, stack);
    keepPosition(acquisition, position, stack);
    return openImageStack(source, std::move(header), calibration, std::move(stack));
}

OpenedVolume openPages(const InputFile& file, const std::string& key) {
    TiffFile tiff(file);
    if (std::optional<Acquisition> acquisition = acquisitionIn(tiff))
        return openAcquisition(tiff, std::move(*acquisition), key);
    if (!key.empty()) refuseKey(file.source(), key, {});

    VolumeHeader header{.format = "tiff"};
    int paletteSamples = 0;
    ImageStack stack = findPages(tiff, tiff.directories(), paletteSamples, header.warnings);
    tiff.select(stack.pages.front().place);
    stack.meanings = {tiff.valueMeaning()};
    Calibration calibration = calibrationOf(file.source(), tiff);
    const std::string description = tiff.description();
    const std::optional<ImageJDescription> imageJ = parseImageJDescription(description);
    if (imageJ) {
        stack.axes = imageJAxes(file.source(), *imageJ, stack, header.warnings);
        // Only the first page has the description that marks the indices as measurements.
        paletteSamples = 0;
    } else if (const std::optional<ShapeDescription> array = parseShapeDescription(description)) {
        if (auto axes = shapeAxes(*array, stack, calibration, header.warnings)) {
            stack.axes = std::move(*axes);
        } else {
            header.warnings.emplace_back(
                "the shape in its description does not fit its pages, and is ignored");
        }
    }
    fitPages(tiff, stack, header.warnings);
    stack.applyPalettes(paletteSamples);
    tiff.select(stack.pages.front().place);
    tiff.describeLook(header);
    if (imageJ && stack.layout.samples == 1) {
        addImageJLook(tiff, imageJ->displayRange, countAlong(stack.axes, AxisRole::Channel),
                      stack.meanings.front().maps.front(), header);
    }
    return openImageStack(file.source(), std::move(header), calibration, std::move(stack));
}

std::optional<Contents> identifyTiff(const Candidate& candidate) {
    const Source& source = candidate.source;
    const bool companion = source.hasExtension(".ome") && looksLikeOmeXml(candidate.head);
    if (candidate.gzip || (!companion && !startsLikeTiff(candidate.head))) {
        if (!source.hasExtension(".tif") && !source.hasExtension(".tiff")) return std::nullopt;
        return Contents{.format = "tiff", .byContent = false};
    }
    try {
        const InputFile file(source);
        const std::string xml = omeXmlIn(file);
        if (!xml.empty()) return identifyOmeTiff(file, xml);
        TiffFile tiff(file);
        const std::optional<Acquisition> acquisition = acquisitionWithPositions(tiff);
        return Contents{.format = "tiff",
                        .members = positionsOf(source, acquisition.value_or(Acquisition()))};
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::Cancelled) throw;
        // A damaged file is listed all the same, and opening it tells the cause.
        return Contents{.format = "tiff"};
    }
}

OpenedVolume openTiff(const Candidate& candidate, const std::string& key) {
    const InputFile file(candidate.source);
    const bool described = startsLikeTiff(candidate.head) || looksLikeOmeXml(candidate.head);
    const std::string xml = described ? omeXmlIn(file) : "";
    return xml.empty() ? openPages(file, key) : openOmeTiff(file, xml, key);
}

}  // namespace

Format tiffFormat() {
    return {identifyTiff, openTiff};
}

}  // namespace voxcast
