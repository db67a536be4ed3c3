#include "formats/tiff/ome_tiff.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "formats/io/text.h"
#include "formats/tiff/image_stack.h"
#include "formats/tiff/imagej_values.h"
#include "formats/tiff/ome_xml.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

constexpr std::string_view kFormat = "ome-tiff";

/// An OME-XML document, and the file that holds it. The names of other files are relative to that file.
struct OmeSet {
    PinnedFile home;
    std::vector<OmeImage> images;

    [[nodiscard]] Source fileNamed(const std::string& name) const {
        return name.empty() ? home.source : home.source.findSibling(name);
    }

    /// Returns the name of each data file once, in the document's order.
    [[nodiscard]] std::vector<std::string> fileNames() const {
        std::vector<std::string> names;
        std::set<std::string_view> seen;
        for (const OmeImage& image : images) {
            for (const OmeTiffData& data : image.data) {
                if (seen.insert(data.fileName).second) names.push_back(data.fileName);
            }
        }
        return names;
    }
};

OmeSet readSet(const InputFile& file, std::string_view xml) {
    OmeDocument document = parseOmeXml(file.source(), xml);
    OmeSet set{file.pin(), std::move(document.images)};
    if (set.images.empty() && !document.metadataFile.empty()) {
        const InputFile home(file.source().findSibling(document.metadataFile));
        set = {home.pin(), parseOmeXml(home.source(), omeXmlIn(home)).images};
    }
    if (set.images.empty()) set.home.source.reject("its OME-XML describes no image");
    return set;
}

/// Points a document at its own file if the only file that it names is missing, since a renamed file still
/// calls itself by its old name. Returns whether it did so.
bool adoptOldName(OmeSet& set) {
    const std::vector<std::string> names = set.fileNames();
    if (names.size() != 1 || set.fileNamed(names[0]).kind() != Source::Kind::Missing ||
        !startsLikeTiff(InputFile(set.home).head(4))) {
        return false;
    }
    for (OmeImage& image : set.images) {
        for (OmeTiffData& data : image.data) data.fileName.clear();
    }
    return true;
}

/// Finds the page of each of an image's planes, opening each file once.
class PlaneFinder {
public:
    PlaneFinder(const OmeSet& set, const OmeImage& image, VolumeHeader& header)
        : source_(set.home.source), image_(image), header_(header) {
        std::map<std::string, std::vector<OmeTiffData>> runsByFile;
        for (const OmeTiffData& data : image.data) runsByFile[data.fileName].push_back(data);
        if (image.data.empty()) {
            if (set.images.size() > 1) source_.reject("its OME-XML does not say where an image's planes are");
            runsByFile[""].emplace_back();
        }
        for (const auto& [name, runs] : runsByFile) {
            const InputFile file(set.fileNamed(name));
            TiffFile tiff(file);
            const std::vector<std::uint64_t> directories = tiff.directories();
            for (const OmeTiffData& run : runs) addRun(tiff, directories, run);
            stack.files.push_back(file.pin());
        }
        if (std::ssize(found_) != planes_ || found_.empty())
            source_.reject("is truncated: it has {} of the {} planes in its OME-XML", found_.size(), planes_);
        for (auto& [plane, page] : found_) stack.pages.push_back(std::move(page));
    }

    ImageStack stack;
    Resolution resolution;

private:
    /// Sets the layout and the axes from the first page, since only a page can tell how many channels share
    /// it.
    void startWith(TiffFile& tiff, std::uint64_t directory) {
        stack.layout = tiff.select({directory});
        resolution = tiff.resolution();
        tiff.describeLook(header_);
        if (stack.layout.width != image_.width || stack.layout.height != image_.height) {
            source_.reject("its OME-XML describes planes of {}x{}, but they are {}", image_.width,
                           image_.height, stack.layout.text());
        }
        const std::string& order = image_.dimensionOrder;
        if (!order.starts_with("xy") || !std::ranges::is_permutation(order, std::string_view("xyzct")))
            source_.reject("its DimensionOrder {} is not valid", text::excerpt(order));
        for (const char letter : order.substr(2)) {
            const std::size_t role = std::string_view("zct").find(letter);
            Axis axis{static_cast<AxisRole>(role), image_.size[role]};
            if (letter == 'c' && axis.size % stack.layout.samples == 0) axis.size /= stack.layout.samples;
            stack.axes.push_back(axis);
        }
        planes_ = pageCount(source_, stack.axes);
        // Micro-Manager keeps its colours and windows in ImageJ's tag.
        if (stack.layout.samples == 1) addImageJLook(tiff, {}, image_.size[1], {}, header_);
    }

    [[nodiscard]] std::int64_t firstPlaneOf(const OmeTiffData& run) const {
        std::int64_t plane = 0;
        std::int64_t stride = 1;
        for (const Axis& axis : stack.axes) {
            const std::int64_t index = run.firstPlane[static_cast<std::size_t>(axis.role)];
            if (index < 0 || index >= axis.size)
                source_.reject("its OME-XML places a plane outside the image");
            plane += index * stride;
            stride *= axis.size;
        }
        return plane;
    }

    void addRun(TiffFile& tiff, const std::vector<std::uint64_t>& directories, const OmeTiffData& run) {
        const Source& source = tiff.file().source();
        const std::int64_t pages = std::ssize(directories);
        if (run.count == 0) return;
        if (run.firstPage < 0 || run.firstPage >= pages || run.count.value_or(1) < 0 ||
            run.count.value_or(1) > pages - run.firstPage) {
            source.reject("is truncated: its OME-XML needs more than its {} pages", pages);
        }
        if (planes_ == 0) startWith(tiff, directories[run.firstPage]);
        const std::int64_t first = firstPlaneOf(run);
        const std::int64_t count = std::min(run.count.value_or(pages - run.firstPage), planes_ - first);
        for (std::int64_t i = 0; i < count; ++i) {
            const PagePlace place{directories[run.firstPage + i]};
            const PixelLayout layout = tiff.select(place);
            if (layout != stack.layout)
                source.reject("its page {} is {}, not {}", run.firstPage + i + 1, layout.text(),
                              stack.layout.text());
            stack.allowFor(tiff.needs());
            if (!found_.try_emplace(first + i, StackPage{stack.files.size(), place, 0, tiff.subDirectories()})
                     .second)
                source_.reject("its OME-XML gives one plane two pages");
        }
    }

    const Source& source_;
    const OmeImage& image_;
    VolumeHeader& header_;
    std::int64_t planes_ = 0;
    std::map<std::int64_t, StackPage> found_;
};

void addOmeChannels(const OmeImage& image, const PixelLayout& layout, std::vector<ChannelLabel>& labels) {
    if (std::ssize(image.channels) != image.size[1] || (layout.samples > 1 && !labels.empty())) return;
    labels.resize(image.channels.size());
    for (std::size_t channel = 0; channel < labels.size(); ++channel) {
        labels[channel].name = image.channels[channel].name;
        if (image.channels[channel].color) labels[channel].color = image.channels[channel].color;
    }
}

/// Names the channels once an axis has been added to them. `stride` of the old ones vary faster than it.
std::vector<ChannelLabel> labelsWithModulo(const std::vector<ChannelLabel>& labels, const OmeModulo& modulo,
                                           std::int64_t stride) {
    std::vector<ChannelLabel> all;
    for (std::int64_t index = 0; index < std::ssize(labels) * modulo.size; ++index) {
        ChannelLabel& label =
            all.emplace_back(labels[index / stride / modulo.size * stride + index % stride]);
        label.name = std::string(
            text::trim(fmt::format("{} {} {}", label.name, modulo.type, index / stride % modulo.size + 1)));
    }
    return all;
}

/// Takes angles, phases, tiles and the like out of z and time. They become channels, or time points if they
/// are many and the image has none.
void unfoldModulos(const Source& source, const OmeImage& image, ImageStack& stack, VolumeHeader& header,
                   Calibration& calibration) {
    for (const AxisRole role : {AxisRole::Time, AxisRole::Space}) {
        const OmeModulo& modulo = image.modulo[static_cast<std::size_t>(role)];
        const auto axis = std::ranges::find(stack.axes, role, &Axis::role);
        if (modulo.size == 1 || axis->size % modulo.size != 0) continue;
        axis->size /= modulo.size;
        if (role == AxisRole::Time) {
            std::vector<double> times;
            for (std::size_t time = 0; time < calibration.times.size(); time += modulo.size)
                times.push_back(calibration.times[time]);
            calibration.times = std::move(times);
            calibration.interval = 0;
        }
        if (modulo.size > kUsualChannels && countAlong(stack.axes, AxisRole::Time) == 1) {
            stack.axes.insert(axis, {AxisRole::Time, modulo.size});
            calibration.interval = 0;
            continue;
        }
        const std::int64_t channels = countAlong(stack.axes, AxisRole::Channel) * stack.layout.samples;
        checkedChannels(source, channels * modulo.size);
        header.channelLabels.resize(channels);
        const std::int64_t faster =
            countAlong({stack.axes.begin(), axis}, AxisRole::Channel) * stack.layout.samples;
        header.channelLabels = labelsWithModulo(header.channelLabels, modulo, faster);
        stack.axes.insert(axis, {AxisRole::Channel, modulo.size});
    }
}

}  // namespace

std::string omeXmlIn(const InputFile& file) {
    constexpr std::uint64_t kLongestDocument = 256 << 20;
    std::string xml = startsLikeTiff(file.head(4)) ? TiffFile(file).description()
                                                   : file.head(std::min(file.size(), kLongestDocument));
    return looksLikeOmeXml(xml) ? xml : "";
}

Contents identifyOmeTiff(const InputFile& file, std::string_view xml) {
    const OmeSet set = readSet(file, xml);
    Contents contents{.format = std::string(kFormat)};
    if (set.images.size() > 1) contents.members.clear();
    for (std::size_t index = 0; set.images.size() > 1 && index < set.images.size(); ++index) {
        const std::string key = std::to_string(index);
        const std::string& name = set.images[index].name;
        contents.members.push_back(memberOf(file.source(), key, name.empty() ? key : name));
    }
    // Every file of a set must agree on which one is listed: the home of a document that the others point to,
    // or else the first file that exists.
    bool listedOneKnown = set.home.source.path() != file.source().path() || !startsLikeTiff(file.head(4));
    for (const std::string& name : set.fileNames()) {
        const Source data = set.fileNamed(name);
        if (data.kind() != Source::Kind::File || !std::exchange(listedOneKnown, true)) continue;
        if (data.path() != set.home.source.path()) contents.companions.push_back(data.path());
    }
    return contents;
}

OpenedVolume openOmeTiff(const InputFile& file, std::string_view xml, const std::string& key) {
    OmeSet set = readSet(file, xml);
    VolumeHeader header{.format = std::string(kFormat)};
    if (adoptOldName(set))
        header.warnings.emplace_back(
            "its OME-XML names a file that is missing, which is taken to be this one");
    const std::size_t index = key.empty() ? 0 : text::parse<std::size_t>(key).value_or(set.images.size());
    if (index >= set.images.size()) refuseKey(file.source(), key, identifyOmeTiff(file, xml).members);
    if (key.empty() && set.images.size() > 1) {
        header.warnings.push_back(
            fmt::format("this is the first of {} images; they have the keys ::0 to ::{}", set.images.size(),
                        set.images.size() - 1));
    }

    const OmeImage& image = set.images[index];
    PlaneFinder finder(set, image, header);
    addOmeChannels(image, finder.stack.layout, header.channelLabels);
    Calibration calibration = calibrationOf(finder.resolution, image);
    unfoldModulos(file.source(), image, finder.stack, header, calibration);
    OpenedVolume opened =
        openImageStack(file.source(), std::move(header), calibration, std::move(finder.stack));
    opened.files.insert(opened.files.end(), {file.pin(), set.home});
    return opened;
}

}  // namespace voxcast
