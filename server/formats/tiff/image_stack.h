#pragma once

#include <vector>

#include "formats/block/voxel_block.h"
#include "formats/reader/image_file.h"
#include "formats/tiff/calibration.h"

namespace voxcast {

struct StackPage {
    /// An index into ImageStack::files.
    std::size_t file = 0;
    PagePlace place;
    /// Not 0 only where the samples of one stored page are planes or time points.
    int firstSample = 0;
    /// The directories of its smaller copies.
    std::vector<std::uint64_t> coarserLevels;
};

/// A volume as pages of one layout, in TIFF or PNG files.
struct ImageStack {
    std::vector<PinnedFile> files;
    PixelLayout layout;
    /// How many of a page's samples are channels, if not all.
    std::optional<int> samples;
    /// What the pages count through, the fastest first. Space means z.
    std::vector<Axis> axes;
    std::vector<StackPage> pages;
};

/// As TIFF or as PNG, by its content. Borrows `file`.
std::unique_ptr<ImageFile> openImageFile(const InputFile& file);

/// The number of pages that `axes` need. Throws if that is none, or too many.
std::int64_t pageCount(const Source& source, const std::vector<Axis>& axes);

/// Completes `header` with the sizes, the type and the levels of `stack`.
OpenedVolume openImageStack(const Source& source, VolumeHeader header, const Calibration& calibration,
                            ImageStack stack);

}  // namespace voxcast
