#pragma once

#include "formats/tiff/imagej_description.h"
#include "formats/tiff/tiff_file.h"

namespace voxcast {

/// Returns ImageJ's calibration of a page's values. `inverted` says that its low numbers are shown bright.
ValueMeaning imageJMeaning(const ImageJDescription& imageJ, const PixelLayout& layout, bool inverted);

/// Adds to `header` the colours and windows in which ImageJ shows the `channels` of a stack of grey pages.
/// `tiff` is at the first page, and `map` is that page's.
void addImageJLook(const TiffFile& tiff, std::array<double, 2> displayRange, std::int64_t channels,
                   const ValueMap& map, VolumeHeader& header);

}  // namespace voxcast
