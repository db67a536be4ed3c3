#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "render/backend/backend.h"
#include "render/cache/resource_cache.h"
#include "render/scene/scene.h"

namespace voxcast {

/// For types without padding. The length keeps one part of a key from running into the next.
template <typename T>
void appendBytes(std::string& key, const T* values, std::size_t count = 1) {
    key.append(reinterpret_cast<const char*>(&count), sizeof(count));
    key.append(reinterpret_cast<const char*>(values), count * sizeof(T));
}

using BufferLease = std::shared_ptr<const std::unique_ptr<Buffer>>;

/// The cache's buffer for `key`, which `make` supplies if there is none. `what` names it in errors.
BufferLease leaseBuffer(ResourceCache& cache, std::string key, std::size_t bytes, std::string_view what,
                        const std::function<std::unique_ptr<Buffer>()>& make);

/// Takes a scene's layers to the kernel's terms, and adds to `leases` the tables and maps that they use.
class LayerBuilder {
public:
    LayerBuilder(const Scene& scene, kernels::Method method, Lane& lane, ResourceCache& cache,
                 std::vector<std::shared_ptr<const void>>& leases)
        : scene_(scene), method_(method), lane_(lane), cache_(cache), leases_(leases) {}

    kernels::Layer build(std::size_t index);

    /// Equal for two builders whose layers so far hold the same matter in the same places.
    [[nodiscard]] const std::string& key() const { return key_; }

private:
    struct Table;

    const Table& leaseTable(std::size_t index);
    const std::uint8_t* leaseDistances(const ResidentTexture& texture, const kernels::VisibleValues& visible);
    kernels::Mask buildMask(std::size_t index, const glm::dmat4& layerToWorld);

    const Scene& scene_;
    kernels::Method method_;
    Lane& lane_;
    ResourceCache& cache_;
    std::vector<std::shared_ptr<const void>>& leases_;
    std::string key_;
};

}  // namespace voxcast
