// TIFF stacks: plain, or as ImageJ, tifffile or OME-XML describe them.

#include "formats/tiff/tiff.h"

#include <algorithm>

#include "formats/io/text.h"
#include "formats/tiff/image_stack.h"
#include "formats/tiff/imagej_description.h"
#include "formats/tiff/ome_tiff.h"
#include "formats/tiff/ome_xml.h"
#include "formats/tiff/shape_description.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

constexpr std::uint32_t kMetaMorphPlanesTag = 33629;
constexpr std::uint32_t kZeissLsmTag = 34412;
constexpr std::uint32_t kImageJLengthsTag = 50838;
constexpr std::uint32_t kImageJMetadataTag = 50839;

/// Returns the pages that have the same layout as the first, without thumbnails.
ImageStack findPages(TiffFile& tiff, std::vector<std::string>& warnings) {
    const std::vector<std::uint64_t> directories = tiff.directories();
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

/// Gives letters to axes that have none, by the habits of microscopists.
void guessLetters(ShapeDescription& array, std::vector<std::string>& warnings) {
    std::vector<std::size_t> unnamed;
    for (std::size_t axis = array.axes.size(); axis-- > 0;) {
        if (array.shape[axis] > 1 &&
            std::string_view("zcst").find(array.axes[axis]) == std::string_view::npos)
            unnamed.push_back(axis);
    }
    const auto lacks = [&](char letter) { return array.axes.find(letter) == std::string::npos; };
    if (unnamed.empty()) return;
    const bool plainStack = unnamed.size() == 1 && lacks('z');
    if (unnamed.size() > 1 && lacks('z') && array.shape[unnamed[0]] <= kUsualChannels &&
        array.shape[unnamed[1]] > kUsualChannels) {
        std::swap(unnamed[0], unnamed[1]);
    }
    for (const std::size_t axis : unnamed)
        array.axes[axis] = lacks('z') ? 'z' : lacks('c') && array.shape[axis] <= kUsualChannels ? 'c' : 't';
    if (!plainStack)
        warnings.push_back(
            fmt::format("the axes before y and x are not all named: \"{}\" is assumed", array.axes));
}

/// Returns the axes that the pages count through. Returns nothing if the shape does not end in the shape of a
/// page, as when another program has rewritten the file.
std::optional<std::vector<Axis>> shapeAxes(ShapeDescription array, ImageStack& stack,
                                           std::vector<std::string>& warnings) {
    const PixelLayout& layout = stack.layout;
    const auto takeLast = [&](std::int64_t size) {
        while (size > 1 && !array.shape.empty() && array.shape.back() == 1) array.shape.pop_back();
        if (array.shape.empty() || array.shape.back() != size) return size == 1;
        array.shape.pop_back();
        return true;
    };
    const std::vector<std::int64_t> whole = array.shape;
    const bool chunky = (layout.samples == 1 || takeLast(layout.samples)) && takeLast(layout.width) &&
                        takeLast(layout.height);
    if (!chunky) {
        array.shape = whole;
        if (!takeLast(layout.width) || !takeLast(layout.height) || !takeLast(layout.samples))
            return std::nullopt;
        // Unless it is told otherwise, tifffile stores three or four planes as the samples of one page.
        const char letter = layout.samples > 1 ? array.axes[array.shape.size()] : 's';
        const bool guessed =
            letter == 'q' && std::ranges::all_of(array.shape, [](auto size) { return size == 1; });
        if (guessed) {
            warnings.push_back(
                fmt::format("its {} planes are stored as the colours of one page, and are taken for slices",
                            layout.samples));
        }
        if (guessed || letter == 'z' || letter == 't') {
            array.shape.push_back(layout.samples);
            stack.samples = 1;
        }
    }
    const std::size_t y = array.axes.find('y');
    const std::size_t x = array.axes.find('x');
    if (std::min(x, y) < array.shape.size() || (x != std::string::npos && x < y) ||
        (chunky && layout.samples > 1 && array.axes.back() == 'x')) {
        warnings.push_back(fmt::format("its axes {} are not followed: x and y are those of the stored pages",
                                       text::excerpt(array.axes)));
    }
    array.axes.resize(array.shape.size());
    guessLetters(array, warnings);
    std::vector<Axis> axes;
    for (std::size_t axis = array.shape.size(); axis-- > 0;) {
        const char letter = array.axes[axis];
        const AxisRole role = letter == 'z'   ? AxisRole::Space
                              : letter == 't' ? AxisRole::Time
                                              : AxisRole::Channel;
        axes.push_back({role, array.shape[axis]});
    }
    return axes;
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

void addImageJColors(const TiffFile& tiff, const ImageJDescription& imageJ, VolumeHeader& header) {
    const std::vector<glm::dvec3> colors =
        parseImageJColors(tiff.privateTag<std::uint8_t>(kImageJMetadataTag),
                          tiff.privateTag<std::uint32_t>(kImageJLengthsTag), tiff.byteOrder());
    if (std::ssize(colors) != imageJ.channels) return;
    header.channelLabels.clear();
    for (const glm::dvec3& color : colors)
        header.channelLabels.push_back({"", color == glm::dvec3(0) ? std::nullopt : std::optional(color)});
}

OpenedVolume openPages(const InputFile& file) {
    TiffFile tiff(file);
    VolumeHeader header{.format = "tiff"};
    ImageStack stack = findPages(tiff, header.warnings);
    tiff.select(stack.pages.front().place);
    tiff.describeLook(header);
    const Calibration calibration = calibrationOf(file.source(), tiff);
    const std::string description = tiff.description();
    if (const std::optional<ImageJDescription> imageJ = parseImageJDescription(description)) {
        stack.axes = imageJAxes(file.source(), *imageJ, stack, header.warnings);
        addImageJColors(tiff, *imageJ, header);
    } else if (const std::optional<ShapeDescription> array = parseShapeDescription(description)) {
        if (auto axes = shapeAxes(*array, stack, header.warnings)) {
            stack.axes = std::move(*axes);
        } else {
            header.warnings.emplace_back(
                "the shape in its description does not fit its pages, and is ignored");
        }
    } else if (const std::size_t planes = tiff.privateTagLength(kMetaMorphPlanesTag)) {
        stack.axes = {{AxisRole::Space, static_cast<std::int64_t>(planes)}};
        header.warnings.emplace_back(
            "MetaMorph's calibration is not read, and its planes are taken for slices");
    } else if (tiff.privateTagLength(kZeissLsmTag) > 0) {
        header.warnings.emplace_back("Zeiss's calibration is not read, and the pages are taken for slices");
    }
    fitPages(tiff, stack, header.warnings);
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
        return xml.empty() ? Contents{.format = "tiff"} : identifyOmeTiff(file, xml);
    } catch (const Error&) {
        // A damaged file is listed all the same, and opening it tells the cause.
        return Contents{.format = "tiff"};
    }
}

OpenedVolume openTiff(const Candidate& candidate, const std::string& key) {
    const InputFile file(candidate.source);
    const bool described = startsLikeTiff(candidate.head) || looksLikeOmeXml(candidate.head);
    const std::string xml = described ? omeXmlIn(file) : "";
    return xml.empty() ? openPages(file) : openOmeTiff(file, xml, key);
}

}  // namespace

Format tiffFormat() {
    return {identifyTiff, openTiff};
}

}  // namespace voxcast
