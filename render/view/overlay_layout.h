#pragma once

#include <array>
#include <optional>
#include <vector>

#include "render/view/resolved_view.h"

// Where a view's overlays lie. That depends on neither the camera nor the voxels, so a camera can be fitted
// around them, and they stand still in a film.
namespace voxcast {

/// One colour that a figure explains: that of a label, or else that of a layer's isosurface.
struct Swatch {
    std::size_t layer = 0;
    std::optional<std::int64_t> label;
    /// The file's name for the label, if it has one.
    std::string name;
};

/// The colour bars and the swatches, in a grid of equal cells that is filled column by column.
struct KeyLayout {
    /// A cell's width and height, in units of `em`.
    static constexpr glm::dvec2 kCell{13, 3.7};
    static constexpr std::size_t kSwatchesInCell = 3;

    /// Each of these layers has a cell for its colour bar. The swatches fill the cells after them.
    std::vector<std::size_t> bars;
    std::vector<Swatch> swatches;
    Area area;
    /// This is smaller than the other overlays' where there are many cells.
    double em = 0;
    std::size_t rows = 1;

    [[nodiscard]] std::size_t cells() const {
        return bars.size() + (swatches.size() + kSwatchesInCell - 1) / kSwatchesInCell;
    }
    [[nodiscard]] bool isOneColumn() const { return rows == cells(); }
    [[nodiscard]] Area cell(std::size_t index) const;
    [[nodiscard]] Area swatchRow(std::size_t index) const;
};

struct OverlayLayout {
    /// The size of text in pixels, which is the unit of all other sizes in a figure.
    double em = 0;
    std::optional<Area> scaleBar;
    std::optional<Area> time;
    /// A patient's slices and projections have letters at their left, right, top and bottom edges. Any other
    /// picture has a little model of the axes.
    std::optional<std::array<Area, 4>> edgeLetters;
    std::optional<Area> axes;
    std::optional<KeyLayout> keys;

    [[nodiscard]] std::vector<Area> areas() const;
};

OverlayLayout layOutOverlays(const ResolvedView& view);

/// Returns the layer whose time a figure gives, or null if the view shows no series.
const ResolvedLayer* firstSeriesOf(const ResolvedView& view);

}  // namespace voxcast
