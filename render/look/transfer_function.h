#pragma once

#include <vector>

#include "kernels/data/cells.h"
#include "kernels/data/transfer_table.h"
#include "render/look/look.h"
#include "render/look/stored_values.h"
#include "render/view/resolved_view.h"

namespace voxcast {

/// What the view as a whole does to each layer's look.
struct TransferSettings {
    double density = 1;
    double offset = 0;
    double scale = 1;
    /// The length of a step divided by the view's opacity distance.
    double stepRatio = 1;

    /// Applies the offset and the scale: returns where the curves are read for a physical value. With the
    /// defaults, that is exactly `value`. On a logarithmic scale, no value counts as less than the least
    /// positive one.
    [[nodiscard]] double shifted(double value, const Window& window) const;
    /// The inverse of shifted().
    [[nodiscard]] double unshifted(double value, const Window& window) const;
};

/// What is tabulated for a layer in its view's mode.
struct TableRecipe {
    Look look;
    TransferSettings settings;
};

TableRecipe recipeFor(const ResolvedView& view, const ResolvedLayer& layer, const Look& look);

struct Shade {
    glm::dvec3 color{};
    /// The opacity of matter as thick as the opacity distance, or of a slice or a projection.
    double opacity = 0;
};

/// Returns how a physical value is drawn. Tables and colour bars both come from this, so they cannot differ.
Shade shadeOf(const TableRecipe& recipe, double value);

/// A look tabulated over stored values, ready to upload for the kernels.
struct TransferFunction {
    std::vector<kernels::TransferEntry> entries;
    /// The table's pointer is null until `entries` have been uploaded.
    kernels::TransferTable table;
    /// As in kernels::Layer.
    bool logarithmic = false;
    kernels::VisibleValues visible;
    /// The width of the interval of stored values over which the look changes, and at most the window's
    /// width. Lighting scales gradients by it. It does not depend on the voxels, so a whole series is lit
    /// alike.
    double contrast = 1;
};

/// Tabulates a look over stored values, with its opacity corrected for the step. Integers of up to 16
/// bits each get an entry of their own, so no peak is too narrow.
TransferFunction tabulate(const TableRecipe& recipe, const StoredValues& values);

}  // namespace voxcast
