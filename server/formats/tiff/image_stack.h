#pragma once

#include <vector>

#include "formats/block/voxel_block.h"
#include "formats/reader/image_file.h"
#include "formats/tiff/calibration.h"

namespace voxcast {

/// Where one page of a stack is stored.
struct StackPage {
    /// An index into ImageStack::files.
    std::size_t file = 0;
    PagePlace place;
    /// The first sample to read. It is 0 unless the samples of one stored page are planes or time points.
    int firstSample = 0;
    /// The directories of the page's smaller copies.
    std::vector<std::uint64_t> coarserLevels;
};

/// A volume as pages of one layout, in TIFF or PNG files.
struct ImageStack {
    std::vector<PinnedFile> files;
    PixelLayout layout;
    /// How many of a page's samples are channels, if not all of them are.
    std::optional<int> samples;
    /// The axes that the pages count through, the fastest first. Space means z.
    std::vector<Axis> axes;
    std::vector<StackPage> pages;
};

/// Opens a file as TIFF or as PNG, according to its content. The result borrows `file`.
std::unique_ptr<ImageFile> openImageFile(const InputFile& file);

/// Returns the number of pages that `axes` need. Throws if that is none, or too many.
std::int64_t pageCount(const Source& source, const std::vector<Axis>& axes);

/// Makes a volume of `stack`, completing `header` with its sizes, its type and its levels.
OpenedVolume openImageStack(const Source& source, VolumeHeader header, const Calibration& calibration,
                            ImageStack stack);

}  // namespace voxcast
