#include "render/resource_cache.h"

#include <algorithm>
#include <utility>

#include "render/error.h"

namespace voxcast {
namespace {

/// Dragging a transfer function makes new tables and maps on every frame. Without this bound they
/// would fill the whole budget.
constexpr std::size_t kMaxDerivedEntries = 256;

}  // namespace

ResourceCache::Reservation::Reservation(std::atomic<std::size_t>& used, std::size_t bytes)
    : used_(&used), bytes_(bytes) {
    used += bytes;
}

ResourceCache::Reservation::Reservation(Reservation&& other) noexcept
    : used_(other.used_), bytes_(std::exchange(other.bytes_, 0)) {}

ResourceCache::Reservation::~Reservation() {
    *used_ -= bytes_;
}

ResourceCache::Reservation ResourceCache::reserve(std::size_t bytes, std::string_view what) {
    if (bytes > budget_) {
        fail(ErrorKind::OutOfMemory, "{} needs {}, and the memory budget (--memory) is {}", what,
             describeBytes(bytes), describeBytes(budget_));
    }
    const std::lock_guard reserving(reserveMutex_);
    {
        Entries evicted;
        const std::lock_guard lock(mutex_);
        std::vector<Entries::iterator> victims;
        std::size_t needed = used_ + bytes;
        for (Entries& entries : byAge_) {
            for (auto entry = entries.begin(); entry != entries.end() && needed > budget_; ++entry) {
                if (entry->leased()) continue;
                victims.push_back(entry);
                needed -= entry->reservation.bytes_;
            }
        }
        if (needed > budget_) {
            fail(ErrorKind::OutOfMemory,
                 "{} needs {}, and {} of the memory budget (--memory) of {} is in use", what,
                 describeBytes(bytes), describeBytes(needed - bytes), describeBytes(budget_));
        }
        for (const auto victim : victims) evict(victim, evicted);
    }
    return {used_, bytes};
}

std::shared_ptr<const void> ResourceCache::findAny(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = byKey_.find(key);
    if (found == byKey_.end()) return nullptr;
    Entries& entries = entriesOf(found->second->kind);
    entries.splice(entries.end(), entries, found->second);
    return found->second->resource;
}

std::shared_ptr<const void> ResourceCache::insertAny(Entry entry) {
    Entries evicted;
    const std::lock_guard lock(mutex_);
    if (const auto found = byKey_.find(entry.key); found != byKey_.end()) return found->second->resource;

    Entries& entries = entriesOf(entry.kind);
    while (entry.kind == Kind::Derived && entries.size() >= kMaxDerivedEntries) {
        const auto oldest = std::ranges::find_if_not(entries, &Entry::leased);
        if (oldest == entries.end()) break;
        evict(oldest, evicted);
    }
    const auto inserted = entries.insert(entries.end(), std::move(entry));
    byKey_.emplace(inserted->key, inserted);
    return inserted->resource;
}

// Callers declare `evicted` before their lock, so that the freeing happens after it is released.
void ResourceCache::evict(Entries::iterator entry, Entries& evicted) {
    byKey_.erase(entry->key);
    if (entry->kind == Kind::Texture) ++evictions_;
    evicted.splice(evicted.end(), entriesOf(entry->kind), entry);
}

std::string describeBytes(std::size_t bytes) {
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    auto amount = static_cast<double>(bytes) / 1024;
    const char* prefix = "KMGTPE";
    for (; amount >= 1024; amount /= 1024) ++prefix;
    return fmt::format("{:.1f} {}iB", amount, *prefix);
}

}  // namespace voxcast
