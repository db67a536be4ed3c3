#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "render/backend/backend.h"
#include "render/cache/resource_cache.h"

namespace voxcast {

/// Whatever these point to stays in the cache for as long as they are held.
using Leases = std::vector<std::shared_ptr<const void>>;

/// The key of a buffer in the back end's memory that is worked out from textures. `purpose` tells their kinds
/// apart.
template <typename... Values>
CacheKey<std::unique_ptr<Buffer>> bufferKey(std::string_view purpose, const Values&... values) {
    return CacheKey<std::unique_ptr<Buffer>>::of(purpose, values...);
}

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

    /// Gives the cache's resource for `key`. If there is none, `make` returns a pair of its room and the
    /// resource.
    template <typename T, typename Make>
    const T& need(const CacheKey<T>& key, const ResourceCache::Origin& origin, const Make& make) const {
        auto lease = cache.find(key);
        if (!lease) {
            auto [reservation, made] = make();
            lease = cache.insert(key, ResourceCache::Kind::Derived, std::move(made), std::move(reservation),
                                 origin);
        }
        leases.push_back(lease);
        return *lease;
    }

    /// Does the same for a resource whose size is known before it is made.
    template <typename T, typename Make>
    const T& need(const CacheKey<T>& key, std::size_t bytes, std::string_view what,
                  const ResourceCache::Origin& origin, const Make& make) const {
        return need(key, origin, [&] {
            auto reservation = reserve(bytes, what);
            return std::pair(std::move(reservation), T(make()));
        });
    }

    /// Does the same for a buffer that only makes drawing quicker. It gives null where there is no room.
    template <typename Make>
    void* want(CacheKey<std::unique_ptr<Buffer>> key, std::size_t bytes, const ResourceCache::Origin& origin,
               const Make& make) const {
        const auto lease = cache.findOrMakeSpare(std::move(key), bytes, origin, make);
        leases.push_back(lease);
        return lease ? lease->data() : nullptr;
    }
};

}  // namespace voxcast
