#include "formats/dicom/grid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "formats/reader/geometry.h"

namespace voxcast::dicom {
namespace {

double statedGap(const Frame& frame) {
    if (frame.sliceSpacing != 0) return std::abs(frame.sliceSpacing);
    return frame.thickness > 0 ? frame.thickness : 1;
}

double smallestGap(const std::vector<double>& depths) {
    double smallest = depths.back();
    for (std::size_t i = 1; i < depths.size(); ++i) smallest = std::min(smallest, depths[i] - depths[i - 1]);
    return smallest;
}

/// Returns how far the slices stray, within their planes, from the line that the matrix puts them on.
double largestStray(const Layout& layout, const glm::dvec3& first, const glm::dvec3& last) {
    double largest = 0;
    for (std::size_t i = 0; i < layout.positions.size(); ++i) {
        const glm::dvec3 expected =
            i == 0 ? first : glm::mix(first, last, layout.depths[i] / layout.depths.back());
        for (const Slice& slice : layout.positions[i])
            largest = std::max(largest, glm::distance(*slice.frame->position, expected));
    }
    return largest;
}

/// Returns the slices in the order of their locations, or none unless each has a location of its own.
std::vector<Slice> byLocation(std::vector<Slice> slices) {
    const auto location = [](const Slice& slice) { return slice.frame->location; };
    std::ranges::sort(slices, {}, location);
    const bool distinct = std::ranges::adjacent_find(slices, {}, location) == slices.end();
    return slices.size() > 1 && location(slices[0]) && distinct ? slices : std::vector<Slice>();
}

void gatherWarnings(const Stack& stack, std::vector<std::string>& warnings) {
    warnings = stack.warnings;
    std::set<const File*> files;
    for (const Slice& slice : stack.slices) {
        if (!files.insert(slice.file).second) continue;
        for (const std::string& warning : slice.instance().warnings) {
            if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
        }
    }
    if (const int parts = stack.slices[0].instance().concatenationParts; parts > std::ssize(files))
        warnings.push_back(
            fmt::format("this is only {} of the {} files of a concatenation", files.size(), parts));
    if (!stack.suspects.empty())
        warnings.push_back(
            fmt::format("the damaged file {} may be a slice of this series", stack.suspects[0]->name));
}

}  // namespace

Layout::Layout(const Stack& stack) {
    const Frame& first = *stack.slices[0].frame;
    if (first.position) {
        const glm::dvec3 normal = first.normal();
        positions = groupByPosition(stack.slices, normal);
        const glm::dvec3 origin = *positions[0][0].frame->position;
        for (std::vector<Slice>& here : positions) {
            depths.push_back(glm::dot(*here[0].frame->position - origin, normal));
            std::ranges::stable_sort(here, {},
                                     [](const Slice& slice) -> const Moment& { return slice.frame->moment; });
        }
        return;
    }
    std::vector<Slice> slices = byLocation(stack.slices);
    located = !slices.empty();
    if (located) {
        for (const Slice& slice : slices) {
            positions.push_back({slice});
            depths.push_back(*slice.frame->location - *slices[0].frame->location);
        }
        return;
    }
    slices = stack.slices;
    std::ranges::stable_sort(slices, {}, [](const Slice& slice) {
        return std::pair(slice.frame->moment.instance, slice.frame->moment.frame);
    });
    std::map<int, std::size_t> framesOfSegment;
    for (const Slice& slice : slices) {
        const std::size_t index = framesOfSegment[slice.frame->segment]++;
        if (index == positions.size()) {
            positions.emplace_back();
            depths.push_back(static_cast<double>(index) * statedGap(first));
        }
        positions[index].push_back(slice);
    }
}

double Layout::planesAt(double step) const {
    return std::round(depths.back() / step) + 1;
}

bool Layout::fits(double step) const {
    if (!(step > 0) || planesAt(step) < 2) return false;
    const double exact = depths.back() / (planesAt(step) - 1);
    // Some scanners round positions to a tenth of a millimetre.
    const double tolerance = std::max(0.01 * exact, std::min(0.1, 0.15 * exact));
    return smallestGap(depths) > exact / 2 && std::abs(exact - step) <= tolerance &&
           std::ranges::all_of(
               depths, [&](double depth) { return std::abs(std::remainder(depth, exact)) < tolerance; });
}

double Layout::smallestStep() const {
    if (depths.size() < 2) return 0;
    // The smallest gap is itself rounded, so it only counts the steps.
    const double gap = smallestGap(depths);
    double steps = 0;
    for (std::size_t i = 1; i < depths.size(); ++i) steps += std::round((depths[i] - depths[i - 1]) / gap);
    return depths.back() / steps;
}

std::int64_t Layout::evenPlanes() const {
    const auto count = static_cast<double>(depths.size());
    if (count == 1) return 1;
    const double step = smallestStep();
    const double wanted = fits(step) ? planesAt(step) : std::floor(depths.back() / smallestGap(depths)) + 2;
    const double most = std::min(std::max(8 * count, 256.0), std::max(2 * count, 2048.0));
    return static_cast<std::int64_t>(std::min(wanted, most));
}

VolumeHeader headerOf(const Source& source, const Stack& stack, const Layout& layout, std::int64_t planes) {
    const Instance& instance = layout.positions[0][0].instance();
    const Frame& frame = *layout.positions[0][0].frame;
    VolumeHeader header{.format = "dicom",
                        .unit = frame.spacing || frame.position ? "mm" : "",
                        .lps = frame.position.has_value(),
                        .modality = instance.modality,
                        .inverted = instance.format.color == Color::InvertedGrey};
    gatherWarnings(stack, header.warnings);

    const glm::dvec2 spacing = frame.spacing.value_or(glm::dvec2(1));
    if (!frame.spacing) header.warnings.emplace_back("there is no pixel spacing, so 1 was assumed");
    const glm::dvec3 origin = frame.position.value_or(glm::dvec3(0));
    glm::dvec3 step = statedGap(frame) * frame.normal();
    if (frame.position) {
        // Under gantry tilt the step is not along the normal, which makes the matrix a shear.
        const glm::dvec3 last = *layout.positions.back()[0].frame->position;
        if (planes > 1) step = (last - origin) / static_cast<double>(planes - 1);
        const double stray = largestStray(layout, origin, last);
        if (stray > std::max(0.15, std::min(spacing.x, spacing.y) / 2))
            header.warnings.push_back(fmt::format(
                "the slices are not in line: some are drawn up to {:.3g} mm from their place", stray));
    } else {
        if (layout.located) step = layout.depths.back() / static_cast<double>(planes - 1) * frame.normal();
        header.warnings.push_back(
            fmt::format("there is no patient position: slices are in the order of their {}, and left and "
                        "right are unknown",
                        layout.located ? "locations"
                                       : fmt::format("numbers, taken to be {:.4g} apart", statedGap(frame))));
    }
    const glm::dmat4 matrix(glm::dvec4(spacing.x * frame.across, 0), glm::dvec4(spacing.y * frame.down, 0),
                            glm::dvec4(step, 0), glm::dvec4(origin, 1));
    if (!spansSpace(matrix)) source.reject("its spacing, orientation and positions do not span a volume");
    header.levels = {{{instance.size.x, instance.size.y, planes}, withWorldScaled(matrix, glm::dvec3(1))}};
    return header;
}

}  // namespace voxcast::dicom
