#pragma once

#include <string>
#include <vector>

#include "formats/io/json_values.h"
#include "formats/zarr/array_metadata.h"
#include "render/volume/volume_reader.h"

namespace voxcast::zarr {

/// What an array's attributes say of its numbers, by the CF conventions of NetCDF and xarray.
struct ValueMeaning {
    double scale = 1;
    double offset = 0;
    std::string unit;
    /// The stored values that mark missing data.
    std::vector<double> missing;
    /// Whether signed integers stand for the unsigned ones of the same bits, which NetCDF once lacked.
    bool isUnsigned = false;
    /// Whether the array is xarray's of version 2, which keeps _FillValue as the array's fill value.
    bool fillIsMissing = false;
};

ValueMeaning parseValueMeaning(const json_values::Json& attributes);

/// Sets the type, the scale, the unit of the values and the padding in `header`.
void applyValueMeaning(const ValueMeaning& meaning, const ArrayMetadata& array, VolumeHeader& header);

}  // namespace voxcast::zarr
