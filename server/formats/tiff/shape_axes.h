#pragma once

#include "formats/tiff/calibration.h"
#include "formats/tiff/shape_description.h"
#include "formats/tiff/stack_pages.h"

namespace voxcast {

/// Returns the axes that the pages of `stack` count through. Returns nothing if the shape does not end in the
/// shape of a page, as when another program has rewritten the file.
std::optional<std::vector<Axis>> shapeAxes(ShapeDescription array, ImageStack& stack,
                                           Calibration& calibration, std::vector<std::string>& warnings);

}  // namespace voxcast
