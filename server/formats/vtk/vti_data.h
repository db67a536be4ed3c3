#pragma once

#include "formats/block/voxel_block.h"
#include "formats/vtk/vtk_image.h"

namespace voxcast {

/// Reads the lengths that lead a framed array, and throws unless they add up to `bytes`.
Packing framedPacking(const InputFile& file, const VtkImage& image, const VtkArray& array,
                      std::uint64_t bytes);

}  // namespace voxcast
