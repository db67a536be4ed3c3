// This file finds where each frame lies, when it was taken and how its values are scaled.

#include "formats/dicom/frames.h"

#include <algorithm>
#include <cmath>

namespace voxcast::dicom {
namespace {

/// Looks up the attributes of one frame. Enhanced objects keep an attribute in a functional group of the
/// frame or of all frames; other objects keep it at the top of the data set.
struct Attributes {
    const Item& own;
    const Item& shared;
    const Item& root;

    [[nodiscard]] Item holderOf(Tag group, Tag tag) const {
        if (Item found = own.item(group); found.has(tag)) return found;
        return shared.item(group);
    }

    [[nodiscard]] std::vector<double> numbers(Tag group, Tag tag) const {
        const Item holder = holderOf(group, tag);
        return (holder.has(tag) ? holder : root).numbers(tag);
    }

    [[nodiscard]] double number(Tag group, Tag tag, double fallback = 0) const {
        const std::vector<double> all = numbers(group, tag);
        return all.empty() ? fallback : all.front();
    }

    [[nodiscard]] std::string text(Tag group, Tag tag) const { return holderOf(group, tag).text(tag); }
};

void place(const std::vector<double>& position, const std::vector<double>& cosines, Frame& frame,
           Instance& instance) {
    if (position.size() != 3) return;
    frame.position = {position[0], position[1], position[2]};
    if (cosines.size() == 6) {
        const glm::dvec3 across(cosines[0], cosines[1], cosines[2]);
        const glm::dvec3 down(cosines[3], cosines[4], cosines[5]);
        if (glm::length(glm::cross(across, down)) > 1e-3) {
            frame.across = glm::normalize(across);
            frame.down = glm::normalize(down);
            return;
        }
    }
    instance.warn(
        "the orientation is missing or impossible, so axial was assumed: left and right may be wrong");
}

std::optional<glm::dvec2> spacingOf(const Attributes& attributes) {
    std::vector<double> spacing = attributes.numbers("PixelMeasuresSequence", "PixelSpacing");
    for (const Tag other :
         {Tag("ImagerPixelSpacing"), Tag("NominalScannedPixelSpacing"), Tag("ImagePlanePixelSpacing")}) {
        if (spacing.empty()) spacing = attributes.root.numbers(other);
    }
    if (spacing.empty() || std::ranges::min(spacing) <= 0) return std::nullopt;
    // The distance between rows comes first.
    return glm::dvec2(spacing.back(), spacing.front());
}

void scale(const Attributes& attributes, Frame& frame, Instance& instance) {
    if (instance.channels() > 1 || instance.segmentation) return;
    frame.slope = attributes.root.number("DoseGridScaling")
                      .value_or(attributes.number("PixelValueTransformationSequence", "RescaleSlope", 1));
    frame.intercept = attributes.number("PixelValueTransformationSequence", "RescaleIntercept");
    const auto malformed = [&](Tag tag) {
        return !attributes.root.text(tag).empty() && !attributes.root.number(tag);
    };
    if (frame.slope == 0 || malformed("RescaleSlope") || malformed("RescaleIntercept"))
        instance.warn("a rescale slope of 0, or a slope or intercept that is no number, was ignored");
    if (frame.slope == 0) frame.slope = 1;
}

std::string contrastOf(const Attributes& attributes) {
    const Item& root = attributes.root;
    std::string type = attributes.text("MRImageFrameTypeSequence", "FrameType");
    if (type.empty()) type = root.text("ImageType");
    const std::span<const std::byte> component = root.bytes("GeImageComponent");
    return fmt::format(
        "{} {:04} {:012.2f} {} {} {}", root.integer("SeriesNumber"), root.integer("EchoNumbers"),
        attributes.number("MREchoSequence", "EffectiveEchoTime", root.number("EchoTime").value_or(0)),
        type.substr(0, 128),
        attributes.text("MRImageFrameTypeSequence", "ComplexImageComponent").substr(0, 16),
        component.size() == 2 ? numberIn(component) : 0);
}

Moment momentOf(const Attributes& attributes, int index) {
    const Item& root = attributes.root;
    return {
        .temporalPosition = attributes.number("FrameContentSequence", "TemporalPositionIndex",
                                              root.integer("TemporalPositionIdentifier")),
        .acquisition = root.number("AcquisitionNumber").value_or(0),
        .triggerTime = attributes.number("CardiacSynchronizationSequence", "NominalCardiacTriggerDelayTime",
                                         root.number("TriggerTime").value_or(0)),
        .clock =
            root.number("AcquisitionDate").value_or(0) * 1e6 + root.number("AcquisitionTime").value_or(0),
        .instance = root.number("InstanceNumber").value_or(0),
        .dimensionIndices = attributes.own.item("FrameContentSequence").numbers("DimensionIndexValues"),
        .frame = root.number("ConcatenationFrameOffsetNumber").value_or(0) + index};
}

Frame frameOf(const Attributes& attributes, int index, Instance& instance) {
    Frame frame{.stored = index,
                .location = attributes.root.number("SliceLocation"),
                .spacing = spacingOf(attributes),
                .sliceSpacing = attributes.number("PixelMeasuresSequence", "SpacingBetweenSlices"),
                .thickness = attributes.number("PixelMeasuresSequence", "SliceThickness"),
                .contrast = contrastOf(attributes),
                .segment = attributes.holderOf("SegmentIdentificationSequence", "ReferencedSegmentNumber")
                               .integer("ReferencedSegmentNumber"),
                .moment = momentOf(attributes, index)};
    place(attributes.numbers("PlanePositionSequence", "ImagePositionPatient"),
          attributes.numbers("PlaneOrientationSequence", "ImageOrientationPatient"), frame, instance);
    scale(attributes, frame, instance);
    return frame;
}

/// Returns how far each frame lies from the first, for older multi-frame objects that give only the first
/// frame's position.
std::vector<double> offsetsAlongNormal(const Item& root, Instance& instance) {
    const std::size_t count = instance.frames.size();
    std::vector<double> offsets = root.numbers("GridFrameOffsetVector");
    if (offsets.size() >= count) {
        // The offsets start either at 0 or, in an axial grid, at the first frame's z.
        const double first = offsets.front();
        const double z = instance.frames.front().position->z;
        if (std::abs(first - z) < 1e-2)
            std::ranges::for_each(offsets, [&](double& offset) { offset -= first; });
        return offsets;
    }
    if (root.has("DoseGridScaling"))
        fail(ErrorKind::BadFile, "its GridFrameOffsetVector does not cover its frames");

    const Frame& first = instance.frames.front();
    const std::vector<double> slices = root.numbers("SliceVector");
    double step = first.sliceSpacing;
    if (step == 0 || slices.size() != count)
        instance.warn(
            "only the first frame has a position: the others were stacked along its normal, in stored order");
    if (step == 0) step = first.thickness > 0 ? first.thickness : 1;
    offsets.resize(count);
    for (std::size_t i = 0; i < count; ++i)
        offsets[i] = step * (slices.size() == count ? slices[i] - 1 : static_cast<double>(i));
    return offsets;
}

}  // namespace

void describeFrames(const Item& root, Instance& instance) {
    const int count = instance.format.frames;
    const Item shared = root.item("SharedFunctionalGroupsSequence");
    const std::vector<Item> own = root.items("PerFrameFunctionalGroupsSequence");
    std::vector<Frame>& frames = instance.frames;
    frames.reserve(count);
    if (!own.empty()) {
        if (std::ssize(own) < count)
            fail(ErrorKind::BadFile, "it has {} frames but describes only {}", count, own.size());
        for (int index = 0; index < count; ++index)
            frames.push_back(frameOf({own[index], shared, root}, index, instance));
        instance.standsAlone = instance.segmentation && instance.concatenation.empty();
        return;
    }

    Frame first = frameOf({Item(), shared, root}, 0, instance);
    // In nuclear medicine, frames that were not reconstructed are projections.
    if (!first.position && root.text("ImageType").find("RECON") != std::string::npos) {
        const Item detector = root.item("DetectorInformationSequence");
        place(detector.numbers("ImagePositionPatient"), detector.numbers("ImageOrientationPatient"), first,
              instance);
    }
    frames.assign(count, first);
    instance.standsAlone = count > 1 || instance.segmentation;
    if (count == 1) return;
    const std::vector<double> offsets =
        first.position ? offsetsAlongNormal(root, instance) : std::vector<double>();
    const std::vector<double> timeSlots = root.numbers("TimeSlotVector");
    for (int index = 0; index < count; ++index) {
        Frame& frame = frames[index];
        frame.stored = index;
        frame.moment.frame += index;
        if (frame.position) *frame.position += offsets[index] * first.normal();
        if (index < std::ssize(timeSlots)) frame.moment.temporalPosition = timeSlots[index];
    }
}

}  // namespace voxcast::dicom
