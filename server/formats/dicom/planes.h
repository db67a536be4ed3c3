#pragma once

#include <vector>

#include "formats/dicom/file.h"

namespace voxcast::dicom {

/// A slice's share of a plane.
struct Part {
    Slice slice;
    /// The weight of the slice's values or, in a segmentation of masks, the label that the slice paints.
    double weight = 1;
};

/// One channel of a plane of a volume. A plane without parts is all zero.
struct Plane {
    std::vector<Part> parts;
    int channel = 0;
};

/// Makes `planes` in parallel, cut to the x and y of `box`. A batch's first plane is an index into `planes`.
void readPlanes(const Source& source, const VolumeHeader& header, const std::vector<Plane>& planes,
                VoxelBox box, const PlaneSink& sink);

/// Returns whether a value of a segment's mask is inside the segment.
inline bool isInside(double value, const Segmentation& segmentation) {
    return 2 * value >= segmentation.full;
}

}  // namespace voxcast::dicom
