#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace voxcast {

/// Everything that the back end keeps resident, shared by key and held under one memory budget.
/// A pointer from find() or insert() is a lease; whatever has none can be evicted. Thread-safe.
class ResourceCache {
    using Counter = std::shared_ptr<std::atomic<std::size_t>>;

public:
    /// Derived resources are cheap to make again, so they are the first to make room for voxels. A Region
    /// is a part of a volume; a whole one, or a mesh, is a Texture.
    enum class Kind { Derived, Region, Texture };

    /// Bytes set aside for something that is being made, or that is in the cache. It may outlive the cache.
    class Reservation {
    public:
        Reservation(Reservation&& other) noexcept;
        Reservation& operator=(Reservation&&) = delete;
        ~Reservation();

        /// Takes that many of its bytes.
        Reservation split(std::size_t bytes);

    private:
        friend ResourceCache;
        Reservation(Counter used, std::size_t bytes) : used_(std::move(used)), bytes_(bytes) {}

        Counter used_;
        std::size_t bytes_;
    };

    /// `evicted` is called after a Texture was freed to make room, on the thread that needed it.
    explicit ResourceCache(
        std::size_t budget, std::function<void()> evicted = [] {})
        : budget_(budget), evicted_(std::move(evicted)) {}

    /// Evicts, least recently used first, until `bytes` fit. If they cannot, it evicts nothing and
    /// throws an Error that names `what`.
    Reservation reserve(std::size_t bytes, std::string_view what);
    /// The same for something of `kind`, giving nothing instead of throwing.
    std::optional<Reservation> tryReserve(std::size_t bytes, Kind kind);

    /// For when the back end has less memory than the budget: evicts `bytes`, or all that it can. Returns
    /// whether that was anything.
    bool release(std::size_t bytes);

    /// The key decides the type: each type has a prefix of its own.
    template <typename T>
    std::shared_ptr<const T> find(const std::string& key) {
        return std::static_pointer_cast<const T>(findAny(key));
    }

    /// Any one whose key starts with `prefix` and that `suits`.
    template <typename T, typename Suits>
    std::shared_ptr<const T> findSuitable(const std::string& prefix, const Suits& suits) {
        const std::lock_guard lock(mutex_);
        for (auto at = byKey_.lower_bound(prefix); at != byKey_.end() && at->first.starts_with(prefix);
             ++at) {
            if (suits(*static_cast<const T*>(at->second->resource.get())))
                return std::static_pointer_cast<const T>(lease(at->second));
        }
        return nullptr;
    }

    /// Where another thread was quicker, gives that thread's resource instead.
    template <typename T>
    std::shared_ptr<const T> insert(std::string key, Kind kind, T resource, Reservation reservation) {
        return std::static_pointer_cast<const T>(insertAny(
            {std::move(key), kind, std::move(reservation), std::make_shared<const T>(std::move(resource))}));
    }

    [[nodiscard]] std::size_t budget() const { return budget_; }
    [[nodiscard]] std::size_t usedBytes() const { return *used_; }
    /// Of volumes and meshes, to make room.
    [[nodiscard]] std::uint64_t evictions() const { return evictions_; }

private:
    struct Entry {
        std::string key;
        Kind kind;
        Reservation reservation;
        std::shared_ptr<const void> resource;

        [[nodiscard]] bool leased() const { return resource.use_count() > 1; }
    };
    using Entries = std::list<Entry>;

    std::shared_ptr<const void> findAny(const std::string& key);
    std::shared_ptr<const void> insertAny(Entry entry);
    std::shared_ptr<const void> lease(Entries::iterator entry);
    /// Unleased entries that free `bytes` together, or else all of them. It lowers `bytes` by what they free.
    std::vector<Entries::iterator> chooseVictims(std::size_t& bytes, bool derivedFirst);
    /// Call it without `mutex_`.
    void destroy(Entries evicted);
    void evict(Entries::iterator entry, Entries& evicted);
    std::size_t& countOf(Kind kind) { return counts_[static_cast<std::size_t>(kind)]; }

    const std::size_t budget_;
    const std::function<void()> evicted_;
    const Counter used_ = std::make_shared<std::atomic<std::size_t>>(0);
    std::atomic<std::uint64_t> evictions_ = 0;
    /// Serialises reserving, which frees memory without holding up find().
    std::mutex reserveMutex_;
    /// Guards the members below.
    std::mutex mutex_;
    /// The least recently used first.
    Entries byAge_;
    std::map<std::string_view, Entries::iterator> byKey_;
    std::array<std::size_t, 3> counts_{};
};

}  // namespace voxcast
