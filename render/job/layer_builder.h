#pragma once

#include "render/job/boundary_builder.h"
#include "render/scene/scene.h"

namespace voxcast {

/// Translates a scene's layers into the kernel's terms, and leases the tables and maps that they use.
class LayerBuilder {
public:
    /// It fills in the layers of `job`, which must have its method. It borrows all that it is given.
    LayerBuilder(const Scene& scene, kernels::Job& job, Lane& lane, const Leaser& leaser,
                 SurfaceSets surfaceSets = {});

    /// Gives the job its layers, with all that they cannot do without but their boundaries.
    void addLayers();

    /// Gives the job the boundaries as they are now. speedUp() does that too, once their surfaces are stored.
    void attachBoundaries() { boundaries_.attachTo(job_); }

    /// Adds what only makes the layers quicker to draw, as far as there is room. Call it after all else has
    /// been leased. Returns whether the surfaces of all labels and masks are stored.
    bool speedUp(bool storesGradients);

    /// This is equal for two builders whose layers hold the same matter in the same places.
    [[nodiscard]] const Ingredients& matter() const { return matter_; }

    /// Returns the values outside which rays skip one of the scene's layers of values, or nothing if they do
    /// not.
    [[nodiscard]] const std::optional<kernels::VisibleValues>& soughtIn(std::size_t layer) const {
        return sought_[layer];
    }

    [[nodiscard]] float longestSmoothedSide() const { return boundaries_.longestSmoothedSide(); }

private:
    struct Table;

    kernels::Layer build(std::size_t index);
    const Table& leaseTable(std::size_t index);
    void addBoundaries(std::size_t index, kernels::Layer& layer);
    void addDistances(const ResidentTexture& texture, const kernels::VisibleValues& visible,
                      kernels::Layer& layer);
    void addLadder(const ResidentTexture& texture, kernels::Layer& layer);
    void addGradients(std::size_t index, kernels::Layer& layer);

    const Scene& scene_;
    kernels::Job& job_;
    Lane& lane_;
    Leaser leaser_;
    BoundaryBuilder boundaries_;
    /// The index in the scene of each of the job's layers.
    std::vector<std::size_t> order_;
    std::vector<std::optional<kernels::VisibleValues>> sought_;
    Ingredients matter_;
};

}  // namespace voxcast
