#pragma once

#include "render/frame/derived_buffer.h"
#include "render/scene/scene.h"

namespace voxcast {

/// Translates a scene's layers into the kernel's terms, and adds to `leases` the tables and maps that they
/// use.
class LayerBuilder {
public:
    LayerBuilder(const Scene& scene, kernels::Method method, Lane& lane, ResourceCache& cache, Leases& leases)
        : scene_(scene), method_(method), lane_(lane), leaser_{cache, leases, scene.workingRoom.get()} {}

    kernels::Layer build(std::size_t index);

    /// This is equal for two builders whose layers so far hold the same matter in the same places.
    [[nodiscard]] const Ingredients& matter() const { return matter_; }

private:
    struct Table;

    const Table& leaseTable(std::size_t index);
    const std::uint8_t* leaseDistances(const ResidentTexture& texture, const kernels::VisibleValues& visible);
    kernels::Mask buildMask(std::size_t index, const glm::dmat4& layerToWorld);

    const Scene& scene_;
    kernels::Method method_;
    Lane& lane_;
    Leaser leaser_;
    Ingredients matter_;
};

}  // namespace voxcast
