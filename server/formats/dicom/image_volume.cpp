// This file makes a volume of a stack of images: it finds the time points, rescales the values, and lays an
// even grid over uneven gaps.

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "formats/dicom/frame_decoder.h"
#include "formats/dicom/grid.h"
#include "formats/dicom/planes.h"
#include "formats/dicom/volumes.h"
#include "formats/reader/format.h"

namespace voxcast::dicom {
namespace {

struct PlacedSlice {
    Slice slice;
    /// Where the slice lies on the grid, counted in planes.
    double z = 0;
};

/// The slices of one time point, in rising order from the first plane to the last.
using TimePoint = std::vector<PlacedSlice>;

/// Reads a stack of images, and interpolates the planes that lie between two slices.
class ImageReader final : public VolumeReader {
public:
    ImageReader(Source source, Files files, VolumeHeader header, std::vector<TimePoint> times)
        : source_(std::move(source)),
          files_(std::move(files)),
          header_(std::move(header)),
          times_(std::move(times)) {}

    [[nodiscard]] const VolumeHeader& header() const override { return header_; }

    void read(const Region& region, const PlaneSink& sink) const override {
        checkRegion(source_, header_, region);
        std::vector<Plane> planes;
        planes.reserve(region.box.size[2]);
        for (std::int64_t z = 0; z < region.box.size[2]; ++z)
            planes.push_back({partsAt(region.time, region.box.origin[2] + z), region.channel});
        readPlanes(source_, header_, planes, region.box, sink);
    }

    [[nodiscard]] bool resamples() const override {
        return std::ranges::any_of(times_, [&](const TimePoint& slices) {
            double plane = 0;
            return std::ssize(slices) != header_.levels[0].size[2] ||
                   std::ranges::any_of(slices,
                                       [&](const PlacedSlice& placed) { return placed.z != plane++; });
        });
    }

    void scan(const ValueSink& sink) const override {
        std::vector<Plane> planes;
        for (const TimePoint& time : times_) {
            for (const PlacedSlice& placed : time) addChannels(placed.slice, planes);
        }
        readValues(planes, {.size = header_.levels[0].size}, sink);
    }

    void readVoxel(const Index3& voxel, int time, const ValueSink& sink) const override {
        const VoxelBox box{voxel, {1, 1, 1}};
        checkRegion(source_, header_, {.time = time, .box = box});
        std::vector<Plane> planes;
        addChannels(std::ranges::max(partsAt(time, voxel[2]), {}, &Part::weight).slice, planes);
        readValues(planes, box, sink);
    }

private:
    /// Returns the slice at plane `z`, or the two slices on either side of it.
    [[nodiscard]] std::vector<Part> partsAt(int time, std::int64_t z) const {
        const TimePoint& slices = times_[time];
        const auto depth = static_cast<double>(z);
        const auto after =
            std::ranges::lower_bound(slices.begin(), slices.end() - 1, depth, {}, &PlacedSlice::z);
        if (after->z <= depth || after == slices.begin()) return {{after->slice}};
        const PlacedSlice& before = *(after - 1);
        const double share = (depth - before.z) / (after->z - before.z);
        return {{before.slice, 1 - share}, {after->slice, share}};
    }

    void addChannels(const Slice& slice, std::vector<Plane>& planes) const {
        for (int channel = 0; channel < header_.channels; ++channel) planes.push_back({{{slice}}, channel});
    }

    void readValues(const std::vector<Plane>& planes, const VoxelBox& box, const ValueSink& sink) const {
        readPlanes(source_, header_, planes, box,
                   [&](const PlaneBatch& batch) { sink(planes[batch.firstPlane].channel, batch.voxels); });
    }

    Source source_;
    Files files_;
    VolumeHeader header_;
    std::vector<TimePoint> times_;
};

using TimeOf = std::function<double(const Moment&)>;

/// Groups the slices into time points by `timeOf`, and drops any time point that lacks an end or many slices.
/// The result is empty unless `timeOf` explains why positions repeat.
std::vector<TimePoint> timePointsBy(const TimeOf& timeOf, const Layout& layout, const std::vector<double>& z,
                                    std::size_t deepest) {
    std::map<double, TimePoint> byTime;
    for (std::size_t i = 0; i < z.size(); ++i) {
        for (const Slice& slice : layout.positions[i]) {
            TimePoint& time = byTime[timeOf(slice.frame->moment)];
            if (byTime.size() > deepest || (!time.empty() && time.back().z == z[i])) return {};
            time.push_back({slice, z[i]});
        }
    }
    std::vector<TimePoint> times;
    for (auto& [key, time] : byTime) {
        if (time.front().z == z.front() && time.back().z == z.back() && 2 * time.size() > z.size())
            times.push_back(std::move(time));
    }
    return times;
}

std::vector<TimePoint> timePointsOf(const Layout& layout, const std::vector<double>& z) {
    std::size_t shallowest = SIZE_MAX;
    std::size_t deepest = 0;
    double firstNumber = HUGE_VAL;
    for (const std::vector<Slice>& here : layout.positions) {
        shallowest = std::min(shallowest, here.size());
        deepest = std::max(deepest, here.size());
        for (const Slice& slice : here) firstNumber = std::min(firstNumber, slice.frame->moment.instance);
    }
    if (shallowest < deepest) {
        const TimeOf byNumber = [&](const Moment& moment) {
            return std::floor((moment.instance - firstNumber) / static_cast<double>(z.size()));
        };
        for (const TimeOf& timeOf : {TimeOf(&Moment::temporalPosition), TimeOf(&Moment::acquisition),
                                     TimeOf(&Moment::triggerTime), byNumber}) {
            if (auto times = timePointsBy(timeOf, layout, z, deepest); !times.empty()) return times;
        }
    }
    std::vector<TimePoint> times(shallowest);
    for (std::size_t time = 0; time < shallowest; ++time) {
        for (std::size_t i = 0; i < z.size(); ++i) times[time].push_back({layout.positions[i][time], z[i]});
    }
    return times;
}

/// Returns where each position lies on a grid of `planes`.
std::vector<double> gridCoordinates(const Layout& layout, std::int64_t planes) {
    if (planes == 1) return {0};
    const auto last = static_cast<double>(planes - 1);
    const bool onPlanes = layout.fits(layout.depths.back() / last);
    std::vector<double> z = layout.depths;
    for (double& value : z) {
        value = value / layout.depths.back() * last;
        if (onPlanes) value = std::round(value);
    }
    return z;
}

/// Keeps the stored type, with one slope and intercept, if all slices agree on them. Otherwise the volume
/// holds physical values as floats.
void chooseType(const std::vector<Slice>& slices, VolumeHeader& header) {
    const Slice& first = slices[0];
    header.type = storedType(first.instance());
    const bool uniform = std::ranges::all_of(slices, [&](const Slice& slice) {
        return storedType(slice.instance()) == header.type && slice.frame->slope == first.frame->slope &&
               slice.frame->intercept == first.frame->intercept;
    });
    if (uniform) {
        header.slope = first.frame->slope;
        header.intercept = first.frame->intercept;
    } else if (header.type != ScalarType::Float64) {
        header.type = ScalarType::Float32;
    }
}

std::string unevenWarning(const Layout& layout, std::int64_t planes) {
    std::vector<double> gaps;
    for (std::size_t i = 1; i < layout.depths.size(); ++i)
        gaps.push_back(layout.depths[i] - layout.depths[i - 1]);
    return fmt::format(
        "slices are missing or their gaps are uneven, from {:.4g} to {:.4g} mm: {} slices were resampled to "
        "{}",
        std::ranges::min(gaps), std::ranges::max(gaps), layout.depths.size(), planes);
}

}  // namespace

std::unique_ptr<VolumeReader> openImage(const Source& source, Files files, const Stack& stack) {
    const Layout layout(stack);
    const std::int64_t planes = layout.evenPlanes();
    VolumeHeader header = headerOf(source, stack, layout, planes);
    std::vector<TimePoint> times = timePointsOf(layout, gridCoordinates(layout, planes));

    const std::size_t positions = layout.positions.size();
    std::size_t used = 0;
    for (const TimePoint& time : times) used += time.size();
    const bool uneven = planes != static_cast<std::int64_t>(positions);
    const bool ragged = used < stack.slices.size() || used < times.size() * positions;
    if ((uneven || ragged) && !stack.suspects.empty()) stack.suspects[0]->rejectAsDamaged();
    if (uneven) header.warnings.push_back(unevenWarning(layout, planes));
    if (ragged) {
        header.warnings.push_back(
            fmt::format("positions are repeated unequally often: {} slice(s) were left out, and {} missing "
                        "one(s) interpolated",
                        stack.slices.size() - used, times.size() * positions - used));
    }
    if (positions == 1 && times.size() > 1)
        header.warnings.push_back(
            fmt::format("all {} images have one position, and were taken for time points", times.size()));

    header.timepoints = static_cast<int>(times.size());
    header.channels = stack.slices[0].instance().channels();
    if (header.channels > 1) header.channelLabels = colorChannelLabels(header.channels);
    chooseType(stack.slices, header);
    return std::make_unique<ImageReader>(source, std::move(files), std::move(header), std::move(times));
}

}  // namespace voxcast::dicom
