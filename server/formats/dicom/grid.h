#pragma once

#include <cstdint>
#include <vector>

#include "formats/dicom/series.h"

namespace voxcast::dicom {

/// The distinct positions of a stack's slices.
struct Layout {
    /// The slices at each position, the earliest first.
    std::vector<std::vector<Slice>> positions;
    /// How far each position is from the first along the normal, in rising order.
    std::vector<double> depths;
    /// Whether the depths come from slice locations, because the slices have no positions.
    bool located = false;

    /// Slices without positions are stacked by their locations, or else by their numbers.
    explicit Layout(const Stack& stack);

    /// Returns whether every position is at a different multiple of `step`, apart from rounding.
    [[nodiscard]] bool fits(double step) const;
    /// Returns the step that the smallest gap suggests, or 0 for a single position.
    [[nodiscard]] double smallestStep() const;
    /// Returns how many planes it takes to reach the last position in steps of `step`.
    [[nodiscard]] double planesAt(double step) const;
    /// Returns how many planes an even grid needs to keep the positions apart, up to a limit.
    [[nodiscard]] std::int64_t evenPlanes() const;
};

/// Returns the header of a volume whose `planes` run from the first position to the last. The caller fills in
/// the type, the channels and the time points.
VolumeHeader headerOf(const Source& source, const Stack& stack, const Layout& layout, std::int64_t planes);

}  // namespace voxcast::dicom
