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

/// Finds or makes what a frame derives from its scene, and adds it to the frame's leases. It borrows all
/// three of its parts.
struct Leaser {
    ResourceCache& cache;
    Leases& leases;
    /// The scene's working room, or null.
    ResourceCache::Reservation* workingRoom = nullptr;

    /// `what` names the resource in errors.
    [[nodiscard]] ResourceCache::Reservation reserve(std::size_t bytes, std::string_view what) const {
        if (!workingRoom) return cache.reserve(bytes, what);
        if (workingRoom->bytes() >= bytes) return workingRoom->split(bytes);
        // What is left is too little, and goes back to the budget so that it counts towards the whole.
        workingRoom->split(workingRoom->bytes());
        return cache.reserve(bytes, what);
    }

    /// Gives the cache's buffer for `key`, calling `make` if there is none.
    template <typename Element, typename Purpose, typename Make>
    const Element* buffer(CacheKey<DerivedBuffer<Element, Purpose>> key, std::size_t elements,
                          std::string_view what, const ResourceCache::Origin& origin,
                          const Make& make) const {
        auto lease = cache.find(key);
        if (!lease) {
            auto reservation = reserve(elements * sizeof(Element), what);
            lease = cache.insert(std::move(key), ResourceCache::Kind::Derived, {make()},
                                 std::move(reservation), origin);
        }
        leases.push_back(lease);
        return static_cast<const Element*>(lease->buffer->data());
    }
};

}  // namespace voxcast
