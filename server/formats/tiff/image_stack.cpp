#include "formats/tiff/image_stack.h"

#include <algorithm>
#include <mutex>

#include "formats/io/parallel.h"
#include "formats/png/png_file.h"
#include "formats/reader/geometry.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

/// Reads a stack of pages. Unlike a PlaneReader it decodes only the strips or tiles under a region, and
/// decodes a colour page only once in a scan.
class StackReader final : public VolumeReader {
public:
    StackReader(Source source, VolumeHeader header, ImageStack stack)
        : source_(std::move(source)),
          header_(std::move(header)),
          stack_(std::move(stack)),
          samples_(stack_.samples.value_or(stack_.layout.samples)) {}

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }

    void read(const Region& region, const PlaneSink& sink) const override {
        checkRegion(source_, header_, region);
        const auto& [origin, size] = region.box;
        decodePages(
            region.level, {origin[0], origin[1], size[0], size[1], region.channel % samples_, 1}, size[2],
            [&](std::int64_t plane) {
                return Position{origin[2] + plane, region.channel / samples_, region.time};
            },
            [&](std::int64_t plane, std::span<const std::byte> voxels) { sink({plane, 1, voxels}); });
    }

    void scan(const ValueSink& sink) const override {
        const Index3& size = header_.levels.front().size;
        const int channelPages = header_.channels / samples_;
        const auto positionOf = [&](std::int64_t item) {
            const std::int64_t plane = item / channelPages;
            return Position{plane % size[2], item % channelPages, plane / size[2]};
        };
        decodePages(0, {0, 0, size[0], size[1], 0, samples_}, std::ssize(stack_.pages), positionOf,
                    [&](std::int64_t item, std::span<const std::byte> planes) {
                        const std::size_t length = planes.size() / samples_;
                        const int first = static_cast<int>(item % channelPages) * samples_;
                        for (int sample = 0; sample < samples_; ++sample)
                            sink(first + sample, planes.subspan(sample * length, length));
                    });
    }

private:
    /// A page's indices along z, channels and time, which is the order of AxisRole.
    using Position = std::array<std::int64_t, 3>;

    /// The open file and the buffer of one thread.
    struct Worker {
        std::size_t fileIndex = 0;
        std::optional<InputFile> file;
        std::unique_ptr<ImageFile> image;
        std::unique_ptr<std::byte[]> planes;
    };

    [[nodiscard]] const StackPage& pageAt(Position position) const {
        std::int64_t index = 0;
        std::int64_t stride = 1;
        for (const Axis& axis : stack_.axes) {
            std::int64_t& rest = position[static_cast<std::size_t>(axis.role)];
            index += rest % axis.size * stride;
            rest /= axis.size;
            stride *= axis.size;
        }
        return stack_.pages[index];
    }

    void decodePage(Worker& worker, const StackPage& page, int level, PageWindow window) const {
        if (!worker.image || worker.fileIndex != page.file) {
            worker.image.reset();
            worker.image = openImageFile(worker.file.emplace(stack_.files[page.file]));
            worker.fileIndex = page.file;
        }
        const Index3& size = header_.levels[level].size;
        const PixelLayout expected{size[0], size[1], stack_.layout.samples, stack_.layout.type};
        const PixelLayout found =
            worker.image->select(level == 0 ? page.place : PagePlace{page.coarserLevels[level - 1]});
        if (found != expected)
            worker.file->source().reject("has a page of {} among those of {}", found.text(), expected.text());
        window.firstSample += page.firstSample;
        worker.image->decode(window, worker.planes.get());
    }

    void decodePages(
        int level, const PageWindow& window, std::int64_t count,
        const std::function<Position(std::int64_t item)>& positionOf,
        const std::function<void(std::int64_t item, std::span<const std::byte>)>& deliver) const {
        const std::size_t bytes = byteSize(header_.type) * window.width * window.height * window.samples;
        std::vector<Worker> workers(decoderThreadsFor(bytes));
        std::mutex deliveryMutex;
        const auto work = [&](std::size_t index, std::size_t thread) {
            const auto item = static_cast<std::int64_t>(index);
            Worker& worker = workers[thread];
            if (!worker.planes) worker.planes = std::make_unique_for_overwrite<std::byte[]>(bytes);
            decodePage(worker, pageAt(positionOf(item)), level, window);
            const std::lock_guard lock(deliveryMutex);
            deliver(item, {worker.planes.get(), bytes});
        };
        inParallel(count, work, workers.size());
    }

    Source source_;
    VolumeHeader header_;
    ImageStack stack_;
    int samples_;
};

/// Returns the layout of each level: the full size, and then the ever smaller copies that every page has.
std::vector<PixelLayout> levelLayouts(const ImageStack& stack, std::vector<std::string>& warnings) {
    std::size_t count = stack.pages.front().coarserLevels.size();
    for (const StackPage& page : stack.pages) count = std::min(count, page.coarserLevels.size());
    std::vector<PixelLayout> layouts{stack.layout};
    if (count == 0) return layouts;

    const InputFile file(stack.files[stack.pages.front().file]);
    TiffFile tiff(file);
    for (std::size_t level = 0; level < count; ++level) {
        const std::uint64_t directory = stack.pages.front().coarserLevels[level];
        if (directory == 0) break;
        tiff.seek(directory);
        if (!tiff.isAuxiliary()) {
            warnings.emplace_back("sub-pages that are not marked as reduced copies are left out");
            break;
        }
        const PixelLayout layout = tiff.select({directory});
        const PixelLayout& finer = layouts.back();
        if (layout.type != finer.type || layout.samples != finer.samples || layout.width >= finer.width)
            break;
        layouts.push_back(layout);
    }
    return layouts;
}

}  // namespace

std::unique_ptr<ImageFile> openImageFile(const InputFile& file) {
    const std::string head = file.head(8);
    if (startsLikePng(head)) return openPng(file);
    if (!startsLikeTiff(head)) file.source().reject("is neither a TIFF nor a PNG file");
    return std::make_unique<TiffFile>(file);
}

std::int64_t pageCount(const Source& source, const std::vector<Axis>& axes) {
    std::int64_t count = 1;
    for (const Axis& axis : axes) {
        if (axis.size < 1) source.reject("its description gives an axis the size {}", axis.size);
        if (axis.size > kMostPages / count)
            source.reject("its description asks for over {} pages", kMostPages);
        count *= axis.size;
    }
    return count;
}

OpenedVolume openImageStack(const Source& source, VolumeHeader header, const Calibration& calibration,
                            ImageStack stack) {
    const std::int64_t depth = countAlong(stack.axes, AxisRole::Space);
    const std::int64_t channels =
        countAlong(stack.axes, AxisRole::Channel) * stack.samples.value_or(stack.layout.samples);
    header.channels = checkedChannels(source, channels);
    header.timepoints = static_cast<int>(countAlong(stack.axes, AxisRole::Time));
    header.type = stack.layout.type;
    header.unit = calibration.unit;
    if (std::ssize(header.channelLabels) != channels) header.channelLabels.clear();
    header.warnings.insert(header.warnings.end(), calibration.warnings.begin(), calibration.warnings.end());
    // Unless it is told the axes, tifffile describes a 3D array as one plane of many channels in ImageJ's and
    // OME's formats.
    if (depth == 1 && stack.layout.samples == 1 && channels > kUsualChannels) {
        header.warnings.push_back(fmt::format(
            "it describes one slice in {} channels: if those are slices, save it with the axes ZYX",
            channels));
    }
    if (calibration.depthGuessed && depth > 1) {
        header.warnings.push_back(
            fmt::format("the distance between slices is not given: {:g} is assumed", calibration.spacing.z));
    }

    for (const PixelLayout& layout : levelLayouts(stack, header.warnings)) {
        const glm::dvec3 factor = glm::dvec3(stack.layout.width, stack.layout.height, 1) /
                                  glm::dvec3(layout.width, layout.height, 1);
        Level level{{layout.width, layout.height, depth}};
        for (int axis = 0; axis < 3; ++axis) {
            level.indexToWorld[axis][axis] = calibration.spacing[axis] * factor[axis];
            // Every level has the same outer edges.
            level.indexToWorld[3][axis] =
                calibration.origin[axis] + calibration.spacing[axis] * (factor[axis] - 1) / 2;
        }
        if (!spansSpace(level.indexToWorld)) source.reject("its voxel size or origin is out of range");
        header.levels.push_back(level);
    }
    std::vector<PinnedFile> files = stack.files;
    return {std::make_unique<StackReader>(source, std::move(header), std::move(stack)), std::move(files)};
}

}  // namespace voxcast
