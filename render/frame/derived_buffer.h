#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "render/backend/backend.h"
#include "render/cache/resource_cache.h"

namespace voxcast {

/// Whatever these point to stays in the cache for as long as they are held.
using Leases = std::vector<std::shared_ptr<const void>>;

/// An array in the back end's memory that is worked out from textures. `Purpose` tells its kinds apart.
template <typename Element, typename Purpose>
struct DerivedBuffer {
    std::unique_ptr<Buffer> buffer;
};

/// Gives the cache's buffer for `key`, calling `make` if there is none, and adds its lease to `leases`.
/// `what` names the buffer in errors.
template <typename Element, typename Purpose, typename Make>
const Element* leaseBuffer(ResourceCache& cache, CacheKey<DerivedBuffer<Element, Purpose>> key,
                           std::size_t elements, std::string_view what, Leases& leases,
                           const ResourceCache::Origin& origin, const Make& make) {
    auto lease = cache.find(key);
    if (!lease) {
        auto reservation = cache.reserve(elements * sizeof(Element), what);
        lease = cache.insert(std::move(key), ResourceCache::Kind::Derived, {make()}, std::move(reservation),
                             origin);
    }
    leases.push_back(lease);
    return static_cast<const Element*>(lease->buffer->data());
}

}  // namespace voxcast
