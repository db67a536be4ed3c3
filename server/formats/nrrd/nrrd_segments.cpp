// https://slicer.readthedocs.io/en/latest/developer_guide/modules/segmentations.html

#include "formats/nrrd/nrrd_segments.h"

#include <algorithm>

#include "formats/io/text.h"

namespace voxcast {
namespace {

std::optional<glm::dvec3> colorIn(std::string_view value) {
    const auto parts = text::parseList<double>(value);
    const auto isFraction = [](double part) { return part >= 0 && part <= 1; };
    if (!parts || parts->size() != 3 || !std::ranges::all_of(*parts, isFraction)) return std::nullopt;
    return glm::dvec3(parts->at(0), parts->at(1), parts->at(2));
}

/// Returns whether the values are shares of a voxel, and not labels. Newer versions of Slicer use the second
/// key.
bool isFractional(const NrrdHeader& nrrd) {
    const auto says = [&](std::string_view key) {
        return text::keyOf(nrrd.annotation(key)).starts_with("fractional");
    };
    return says("Segmentation_MasterRepresentation") || says("Segmentation_SourceRepresentation");
}

}  // namespace

void readSlicerSegments(const NrrdHeader& nrrd, const VoxelBlock& block, VolumeHeader& header) {
    if (isFractional(nrrd)) return;
    const std::int64_t layers = countAlong(block.axes, AxisRole::Channel);
    int count = 0;
    for (;; ++count) {
        const auto property = [&](std::string_view name) {
            return nrrd.annotation(fmt::format("Segment{}_{}", count, name));
        };
        const auto number = [&](std::string_view name, std::int64_t otherwise) {
            return property(name).empty() ? otherwise : nrrd.integer(name, property(name));
        };
        const std::string_view name = property("Name").empty() ? property("ID") : property("Name");
        if (name.empty()) break;
        // Before Slicer 4.11 each segment had a layer of its own, and no label value.
        const std::int64_t layer = number("Layer", property("LabelValue").empty() ? count : 0);
        if (layer < 0 || layer >= layers) continue;
        header.segments.push_back({.channel = static_cast<int>(layer),
                                   .label = number("LabelValue", 1),
                                   .name = std::string(name),
                                   .color = colorIn(property("Color"))});
    }
    if (const std::int64_t lost = count - std::ssize(header.segments); lost > 0) {
        header.warnings.push_back(fmt::format("{} of its segments lie in layers that it lacks", lost));
    }
    header.labelMap =
        count > 0 || nrrd.source().hasExtension(".seg.nrrd") || nrrd.source().hasExtension(".seg.nhdr");
}

}  // namespace voxcast
