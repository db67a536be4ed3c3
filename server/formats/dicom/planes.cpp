#include "formats/dicom/planes.h"

#include <algorithm>
#include <cmath>

#include "formats/dicom/frame_decoder.h"
#include "formats/reader/plane_reader.h"

namespace voxcast::dicom {
namespace {

template <typename Value>
std::span<Value> valuesIn(std::span<std::byte> bytes) {
    return {reinterpret_cast<Value*>(bytes.data()), bytes.size() / sizeof(Value)};
}

template <typename Value>
Value nearestValue(double value) {
    if constexpr (std::is_integral_v<Value>) value = std::floor(value + 0.5);
    return static_cast<Value>(value);
}

/// Makes each plane of a list from its slices, by copying, blending or painting them.
class PlaneMaker final : public PlaneDecoder {
public:
    PlaneMaker(const VolumeHeader& header, const std::vector<const Plane*>& planes)
        : header_(header), planes_(planes) {}

    void decode(const PlaneIndex& index, std::span<std::byte> into) override {
        const Plane& plane = *planes_[index.z];
        if (plane.parts.size() == 1 && isAsStored(plane.parts[0].slice)) {
            decoder_.decode(plane.parts[0].slice, plane.channel, into);
        } else if (header_.labelMap) {
            std::ranges::fill(into, std::byte{0});
            for (const Part& part : plane.parts) paint(part, into);
        } else {
            sums_.assign(into.size() / byteSize(header_.type), 0);
            for (const Part& part : plane.parts) add(part, plane.channel);
            visitScalarType(header_.type, [&]<typename Value>(Value) {
                std::ranges::transform(sums_, valuesIn<Value>(into).begin(),
                                       [](double sum) { return nearestValue<Value>(sum); });
            });
        }
    }

private:
    [[nodiscard]] bool isAsStored(const Slice& slice) const {
        const auto& segmentation = slice.instance().segmentation;
        return storedType(slice.instance()) == header_.type && slice.frame->slope == header_.slope &&
               slice.frame->intercept == header_.intercept && (!segmentation || segmentation->labelMap);
    }

    template <typename Visitor>
    void visitValues(const Slice& slice, int channel, const Visitor& visitor) {
        const ScalarType type = storedType(slice.instance());
        stored_.resize(byteSize(type) * slice.instance().size.x * slice.instance().size.y);
        decoder_.decode(slice, channel, stored_);
        visitScalarType(type, [&]<typename Stored>(Stored) { visitor(valuesIn<Stored>(stored_)); });
    }

    void add(const Part& part, int channel) {
        const double factor = part.weight * part.slice.frame->slope / header_.slope;
        const double offset = part.weight * (part.slice.frame->intercept - header_.intercept) / header_.slope;
        visitValues(part.slice, channel, [&](auto values) {
            for (std::size_t i = 0; i < values.size(); ++i)
                sums_[i] += factor * static_cast<double>(values[i]) + offset;
        });
    }

    void paint(const Part& part, std::span<std::byte> into) {
        const Segmentation& segmentation = *part.slice.instance().segmentation;
        const auto paintLabels = [&]<typename Label>(std::span<Label> labels, auto values) {
            for (std::size_t i = 0; i < values.size(); ++i) {
                if (values[i] <= 0) continue;
                const auto value = static_cast<double>(values[i]);
                if (segmentation.labelMap) {
                    labels[i] = static_cast<Label>(static_cast<int>(value));
                } else if (isInside(value, segmentation)) {
                    labels[i] = static_cast<Label>(part.weight);
                }
            }
        };
        visitValues(part.slice, 0, [&](auto values) {
            if (header_.type == ScalarType::UInt8) return paintLabels(valuesIn<std::uint8_t>(into), values);
            paintLabels(valuesIn<std::uint16_t>(into), values);
        });
    }

    const VolumeHeader& header_;
    const std::vector<const Plane*>& planes_;
    FrameDecoder decoder_;
    std::vector<std::byte> stored_;
    std::vector<double> sums_;
};

/// A list of planes, posing as a volume so that PlaneReader decodes and crops them.
class PlaneList final : public PlaneReader {
public:
    PlaneList(const Source& source, VolumeHeader header, const std::vector<const Plane*>& planes)
        : PlaneReader(source, std::move(header)), planes_(planes) {}

private:
    [[nodiscard]] std::unique_ptr<PlaneDecoder> makeDecoder() const override {
        return std::make_unique<PlaneMaker>(header(), planes_);
    }

    const std::vector<const Plane*>& planes_;
};

}  // namespace

void readPlanes(const Source& source, const VolumeHeader& header, const std::vector<Plane>& planes,
                VoxelBox box, const PlaneSink& sink) {
    // The planes are made in the order of storage, since a zipped or deflated file can only be read forwards.
    std::vector<const Plane*> ordered;
    ordered.reserve(planes.size());
    for (const Plane& plane : planes) ordered.push_back(&plane);
    std::ranges::stable_sort(ordered, {}, [](const Plane* plane) {
        const Slice slice = plane->parts.empty() ? Slice() : plane->parts[0].slice;
        return std::pair(reinterpret_cast<std::uintptr_t>(slice.file), slice.frame ? slice.frame->stored : 0);
    });
    VolumeHeader list{.levels = header.levels,
                      .type = header.type,
                      .slope = header.slope,
                      .intercept = header.intercept,
                      .labelMap = header.labelMap};
    list.levels[0].size[2] = box.size[2] = std::ssize(planes);
    box.origin[2] = 0;
    PlaneList(source, std::move(list), ordered).read({.box = box}, [&](const PlaneBatch& batch) {
        sink({ordered[batch.firstPlane] - planes.data(), 1, batch.voxels});
    });
}

}  // namespace voxcast::dicom
