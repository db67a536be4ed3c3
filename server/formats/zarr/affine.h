#pragma once

#include <vector>

#include "formats/io/json_values.h"

namespace voxcast::zarr {

/// A map between two systems of n axes, as n rows of n factors and an offset. One without rows changes
/// nothing, whatever the number of axes.
using Affine = std::vector<std::vector<double>>;

/// Returns the map that scales each axis and then moves it. `offsets` may be empty.
Affine scaling(const std::vector<double>& factors, const std::vector<double>& offsets = {});

/// Returns the map that applies `first` and then `second`. Throws if their numbers of axes differ.
Affine followedBy(const Source& source, const Affine& first, const Affine& second);

/// Reads a transformation of OME-Zarr, or a list of them. Throws Unsupported unless it is linear, and has its
/// numbers in the metadata.
Affine parseTransformation(const Source& source, const json_values::Json& transformation);

}  // namespace voxcast::zarr
