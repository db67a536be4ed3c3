#include "formats/tiff/image_stack.h"

#include <algorithm>
#include <cmath>

#include "formats/reader/geometry.h"
#include "formats/tiff/stack_reader.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {
namespace {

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
        const PixelLayout layout =
            tiff.select({.directory = directory, .paletteSamples = stack.pages.front().place.paletteSamples});
        const PixelLayout& finer = layouts.back();
        if (layout.type != finer.type || layout.samples != finer.samples || layout.width >= finer.width)
            break;
        layouts.push_back(layout);
    }
    return layouts;
}

int orientationOf(const ImageStack& stack) {
    const InputFile file(stack.files[stack.pages.front().file]);
    const std::unique_ptr<ImageFile> image = openImageFile(file);
    image->select(stack.pages.front().place);
    return image->orientation();
}

/// Places a level of `size`. An orientation turns or mirrors the pages within the picture's own rectangle.
Level placedLevel(const Index3& size, const PixelLayout& finest, const Calibration& calibration,
                  int orientation) {
    const std::array<bool, 3> mirrored{
        orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8,
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7};
    const bool transposed = orientation >= 5;
    const glm::dvec3 finestSize(finest.width, finest.height, size[2]);
    Level level{size, glm::dmat4(0)};
    level.indexToWorld[3] = {calibration.origin, 1};
    for (int axis = 0; axis < 3; ++axis) {
        const int world = calibration.worldAxes[transposed && axis < 2 ? 1 - axis : axis];
        const double spacing = calibration.spacing[calibration.worldAxes[axis]];
        const double factor = finestSize[axis] / static_cast<double>(size[axis]);
        // Every level has the same outer edges.
        const double first = (factor - 1) / 2;
        level.indexToWorld[axis][world] = spacing * (mirrored[axis] ? -factor : factor);
        level.indexToWorld[3][world] += spacing * (mirrored[axis] ? finestSize[axis] - 1 - first : first);
    }
    return level;
}

std::vector<double> timesOf(const Calibration& calibration, int timepoints) {
    const auto areUsable = [&](const std::vector<double>& times) {
        return timepoints > 1 && std::ssize(times) == timepoints && times.front() < times.back() &&
               std::ranges::all_of(times, [](double time) { return std::isfinite(time); });
    };
    if (areUsable(calibration.times)) return calibration.times;
    std::vector<double> even(timepoints);
    for (int time = 0; time < timepoints; ++time) even[time] = time * calibration.interval;
    return areUsable(even) ? even : std::vector<double>();
}

}  // namespace

OpenedVolume openImageStack(const Source& source, VolumeHeader header, const Calibration& calibration,
                            ImageStack stack) {
    const std::int64_t depth = countAlong(stack.axes, AxisRole::Space);
    const std::int64_t channels =
        countAlong(stack.axes, AxisRole::Channel) * stack.samples.value_or(stack.layout.samples);
    header.channels = checkedChannels(source, channels);
    header.timepoints = static_cast<int>(countAlong(stack.axes, AxisRole::Time));
    header.times = timesOf(calibration, header.timepoints);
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

    const int orientation = orientationOf(stack);
    for (const PixelLayout& layout : levelLayouts(stack, header.warnings)) {
        const Level level =
            placedLevel({layout.width, layout.height, depth}, stack.layout, calibration, orientation);
        if (!spansSpace(level.indexToWorld)) source.reject("its voxel size or origin is out of range");
        header.levels.push_back(level);
    }
    std::vector<PinnedFile> files = stack.files;
    return {makeStackReader(source, std::move(header), std::move(stack)), std::move(files)};
}

}  // namespace voxcast
