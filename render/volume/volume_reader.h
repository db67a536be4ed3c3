#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>

#include "render/volume/scalar_type.h"

namespace voxcast {

/// Voxel indices or counts along x, y and z, in the file's index order (x is the fastest).
using Index3 = std::array<std::int64_t, 3>;

inline std::int64_t voxelCount(const Index3& size) {
    return size[0] * size[1] * size[2];
}

struct VoxelBox {
    Index3 origin{};
    Index3 size{};
};

/// One level of a file's pyramid: a grid of voxels in the world.
struct Level {
    Index3 size{};
    /// Takes an index to the centre of its voxel, and is invertible. GLM indexes it as [column][row].
    glm::dmat4 indexToWorld{1.0};
};

/// What a file says of one of its channels, and of how to show it.
struct ChannelLabel {
    std::string name;
    std::optional<glm::dvec3> color;
    /// The physical values from dark to bright. The first is below the second, and both are finite.
    std::optional<std::array<double, 2>> window;
    /// Whether the channel is left out of a view that names no layers.
    bool hidden = false;
    /// Whether low values are meant to be shown bright.
    bool inverted = false;
};

/// The stored values, from `low` to `high`, that a file marks as no data. They count in the statistics and in
/// probes as any others do, but they are never drawn.
struct Padding {
    double low = 0;
    double high = 0;

    template <typename Stored>
    [[nodiscard]] bool holds(Stored value) const {
        return static_cast<double>(value) >= low && static_cast<double>(value) <= high;
    }
};

/// What a segmentation says of one of its values.
struct Segment {
    /// Segments that overlap lie in different channels.
    int channel = 0;
    std::int64_t label = 0;
    std::string name;
    std::optional<glm::dvec3> color;
};

struct VolumeHeader {
    std::string format;
    /// The finest level comes first.
    std::vector<Level> levels;
    int channels = 1;
    int timepoints = 1;
    ScalarType type = ScalarType::UInt8;
    /// A physical value is slope * stored + intercept. The slope is finite and not zero.
    double slope = 1;
    double intercept = 0;
    /// The unit of the physical values, such as "HU" or "Bq/mL". It is empty if the file names none.
    std::string valueUnit;
    /// What turns a PET's physical values into standardised uptake values by body weight, if the file says.
    std::optional<double> suvFactor;
    std::optional<Padding> padding;
    /// Each time point's time in seconds. It is empty if the file does not say.
    std::vector<double> times;
    /// "m", "cm", "mm", "um", "nm", "angstrom" or the file's own word; empty if it names none.
    std::string unit;
    /// Whether world coordinates are a patient's: left, posterior, superior.
    bool lps = false;
    /// DICOM's code ("CT", "MR"); empty if unknown.
    std::string modality;
    /// This is empty, or has an entry for each channel.
    std::vector<ChannelLabel> channelLabels;
    /// Whether low values are meant to be shown bright (DICOM's MONOCHROME1).
    bool inverted = false;
    /// Whether the values are ids of regions, with 0 for none.
    bool labelMap = false;
    /// The ids of a label map that its file describes.
    std::vector<Segment> segments;
    std::vector<std::string> warnings;
};

/// One channel of a box, at one time and level.
struct Region {
    int level = 0;
    int time = 0;
    int channel = 0;
    VoxelBox box;
};

/// Whole z planes of a region: packed, aligned for the header's type, in this machine's byte order.
struct PlaneBatch {
    /// This counts from the region's first plane.
    std::int64_t firstPlane = 0;
    std::int64_t planes = 0;
    /// These are valid only during the call to the sink.
    std::span<const std::byte> voxels;
};

/// Whole rows of a region, laid out as in a PlaneBatch. They may be a part of a plane, or several planes.
struct RowBatch {
    /// This counts through the rows of the region's first plane, and on through those of the next ones.
    std::int64_t firstRow = 0;
    std::int64_t rows = 0;
    /// These are valid only during the call to the sink.
    std::span<const std::byte> voxels;
};

/// The most that a reader holds of one plane, unless it is asked for whole planes.
inline constexpr std::int64_t kMostPlaneBytes = 256 << 20;

/// A sink is never called from two threads at once. It stops a read by throwing.
using PlaneSink = std::function<void(const PlaneBatch&)>;
using RowSink = std::function<void(const RowBatch&)>;
using ValueSink = std::function<void(int channel, std::span<const std::byte> values)>;

/// The source of a volume's voxels. Several threads may read at once; failures throw Error.
class VolumeReader {
public:
    virtual ~VolumeReader() = default;

    [[nodiscard]] virtual const VolumeHeader& header() const = 0;

    /// Hands over each plane of `region` once, in any order, holding only a few batches in memory.
    virtual void read(const Region& region, const PlaneSink& sink) const = 0;

    /// Hands over each row of `region` once, in any order, and needs little memory however large a plane is.
    /// Formats override it if they would decode the same data again for each part of a plane.
    virtual void readRows(const Region& region, const RowSink& sink) const { readBands(region, 1, sink); }

    /// Returns the size of the boxes that the file stores together, and that are usually read only as a
    /// whole.
    [[nodiscard]] virtual Index3 chunkSize(int /*level*/) const { return {1, 1, 1}; }

    /// Whether a part of a chunk is read without the rest, as one on a disk can be if it is not compressed.
    [[nodiscard]] virtual bool readsPartsOfChunks(int /*level*/) const { return false; }

    /// Whether the file is known to store nothing of a region, whose voxels then all have the same value. Its
    /// cost does not grow with the region's size, and it may say no when it is unsure.
    [[nodiscard]] virtual bool storesNothingOf(const Region& /*region*/) const { return false; }

    /// Returns how far the reader has come in preparing a channel's levels, from 0 to 1. Asking starts that
    /// work, and never waits. Below 1, a read may wait for the rest.
    [[nodiscard]] virtual double readiness(int /*time*/, int /*channel*/) const { return 1; }

    /// Whether read() interpolates between the file's planes, and so gives other values than scan().
    [[nodiscard]] virtual bool resamples() const { return false; }

    /// Hands over every full-resolution value once, as stored and in any order. Formats that interleave
    /// channels or cannot seek override it, to go through the file a single time.
    virtual void scan(const ValueSink& sink) const;

    /// Hands over one full-resolution voxel's value in each channel. Formats override it for the reasons
    /// above.
    virtual void readVoxel(const Index3& voxel, int time, const ValueSink& sink) const;

protected:
    /// Does the work of readRows() through read(). Planes over kMostPlaneBytes are asked for in bands of
    /// rows, `depth` planes at a time.
    void readBands(const Region& region, std::int64_t depth, const RowSink& sink) const;
};

}  // namespace voxcast
