#pragma once

#include <vector>

#include "formats/dicom/file.h"

namespace voxcast::dicom {

/// A slice's share of a plane.
struct Part {
    Slice slice;
    /// What its values count for or, in a segmentation of masks, the label that it paints.
    double weight = 1;
};

/// One channel of a plane of a volume. Without parts it is zero.
struct Plane {
    std::vector<Part> parts;
    int channel = 0;
};

/// Makes `planes` in parallel, cut to the x and y of `box`. A slab's first plane is an index into them.
void readPlanes(const Source& source, const VolumeHeader& header, const std::vector<Plane>& planes,
                VoxelBox box, const PlaneSink& sink);

/// Whether a value of a segment's mask is inside the segment.
inline bool isInside(double value, const Segmentation& segmentation) {
    return 2 * value >= segmentation.full;
}

}  // namespace voxcast::dicom
