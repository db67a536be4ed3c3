#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace voxcast {

/// Everything that the back end keeps resident, shared by key and held under one memory budget.
/// A pointer from find() or insert() is a lease; whatever has none can be evicted. Thread-safe.
class ResourceCache {
public:
    /// Derived resources are cheap to make again, so they go first.
    enum class Kind { Derived, Texture };

    /// Bytes set aside for something that is being made, or that is in the cache.
    class Reservation {
    public:
        Reservation(Reservation&& other) noexcept;
        Reservation& operator=(Reservation&&) = delete;
        ~Reservation();

    private:
        friend ResourceCache;
        Reservation(std::atomic<std::size_t>& used, std::size_t bytes);

        std::atomic<std::size_t>* used_;
        std::size_t bytes_;
    };

    explicit ResourceCache(std::size_t budget) : budget_(budget) {}

    /// Evicts, least recently used first, until `bytes` fit. If they cannot, it evicts nothing and
    /// throws an Error that names `what`.
    Reservation reserve(std::size_t bytes, std::string_view what);

    /// The key decides the type: each type has a prefix of its own.
    template <typename T>
    std::shared_ptr<const T> find(const std::string& key) {
        return std::static_pointer_cast<const T>(findAny(key));
    }

    /// Where another thread was quicker, gives that thread's resource instead.
    template <typename T>
    std::shared_ptr<const T> insert(std::string key, Kind kind, T resource, Reservation reservation) {
        return std::static_pointer_cast<const T>(insertAny(
            {std::move(key), kind, std::move(reservation), std::make_shared<const T>(std::move(resource))}));
    }

    [[nodiscard]] std::size_t budget() const { return budget_; }
    [[nodiscard]] std::size_t usedBytes() const { return used_; }
    /// Of volumes, to make room.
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
    void evict(Entries::iterator entry, Entries& evicted);
    Entries& entriesOf(Kind kind) { return byAge_[static_cast<std::size_t>(kind)]; }

    const std::size_t budget_;
    std::atomic<std::size_t> used_ = 0;
    std::atomic<std::uint64_t> evictions_ = 0;
    /// Serialises reserve(), which frees memory without holding up find().
    std::mutex reserveMutex_;
    /// Guards the two members below.
    std::mutex mutex_;
    /// For each kind, the least recently used first.
    std::array<Entries, 2> byAge_;
    std::unordered_map<std::string_view, Entries::iterator> byKey_;
};

/// Such as "1.5 GiB".
std::string describeBytes(std::size_t bytes);

}  // namespace voxcast
