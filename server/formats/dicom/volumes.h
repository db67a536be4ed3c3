#pragma once

#include <memory>

#include "formats/dicom/series.h"

namespace voxcast::dicom {

/// These two make the reader of a stack, which must have no damaged files and must point into `files`.
std::unique_ptr<VolumeReader> openImage(const Source& source, Files files, const Stack& stack);
std::unique_ptr<VolumeReader> openSegmentation(const Source& source, Files files, const Stack& stack);

}  // namespace voxcast::dicom
