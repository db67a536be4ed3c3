#pragma once

#include <vector>

#include "kernels/data/cells.h"
#include "kernels/data/transfer_table.h"
#include "render/look/look.h"
#include "render/look/stored_values.h"

namespace voxcast {

/// What the view as a whole does to each layer's look.
struct TransferSettings {
    double density = 1;
    double offset = 0;
    double scale = 1;
    /// The step over the opacity distance.
    double stepRatio = 1;

    /// The value that the offset and the scale take to `value`. The defaults leave it exact.
    [[nodiscard]] double unshifted(double value, const Interval& window) const;
};

struct TransferFunction {
    std::vector<kernels::TransferEntry> entries;
    std::vector<float> extinctions;
    /// Without its pointers, which the back end supplies.
    kernels::TransferTable table;
    kernels::VisibleValues visible;
    /// The stretch of stored values over which the look changes, up to its window's. It does not depend
    /// on the voxels, so a series is lit alike throughout.
    double contrast = 1;
};

/// Tabulates a look over stored values, with its opacity corrected for the step. Integers of up to 16
/// bits each get an entry of their own, so no peak is too narrow.
TransferFunction tabulate(const Look& look, const TransferSettings& settings, const StoredValues& values);

}  // namespace voxcast
