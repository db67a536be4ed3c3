#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "render/schedule/account.h"

namespace voxcast {

struct ResolvedView;
struct ScenePlan;

/// What a view would keep resident if it had the budget to itself.
struct Demand {
    /// A hash of what is being looked at. It stays the same while a client explores the same volumes and
    /// meshes in the same way.
    std::size_t subject = 0;
    /// A hash of each texture's key, and its bytes.
    std::vector<std::pair<std::size_t, std::size_t>> textures;
    /// The total for a frame: its textures, meshes, tables and maps.
    std::size_t bytes = 0;
    /// Whether the view names its level, and so cannot make do with less memory.
    bool fixed = false;
    /// A hash of each mesh's key, and its bytes. Unlike textures, meshes are no smaller at a coarser level.
    std::map<std::size_t, std::size_t> meshes;

    bool operator==(const Demand&) const = default;
};

Demand demandOf(const ResolvedView& view, const ScenePlan& plan);

/// Whether the demands fit the budget at once. What they have in common counts only once.
bool fitTogether(const std::vector<const Demand*>& demands, std::size_t budget);

/// Divides the memory budget between moving clients that would otherwise keep evicting each other's voxels. A
/// client that starts on a subject may evict anything, so idle clients cost it nothing. Any client that asks
/// for a frame after that counts as its rival for a while. The class is thread-safe.
class MemoryShares {
public:
    using Clock = std::chrono::steady_clock;
    /// A client counts as active for this long after a frame, or for longer if it had to wait for its voxels.
    static constexpr std::chrono::seconds kActiveFor{3};

    /// Records a client's demand. Call this for each frame, and now and then while a frame waits.
    void note(const std::shared_ptr<Account>& account, const Demand& demand, Clock::time_point now,
              Clock::duration waited = {});

    /// Returns the memory that an account may use for a subject. That is all of `budget` if its noted demand
    /// fits beside its rivals' demands. Otherwise meshes are provided for first, small demands are met in
    /// full, and the remaining clients get equal parts of the rest.
    [[nodiscard]] std::size_t shareOf(const Account& account, std::size_t subject, std::size_t budget,
                                      Clock::time_point now) const;

private:
    /// One client's recent demand for one subject.
    struct Client {
        /// The weak pointer also keeps the account's address, which is in the key, from being reused.
        std::weak_ptr<Account> account;
        Demand demand;
        Clock::time_point since;
        Clock::time_point last;
        Clock::duration activeFor = kActiveFor;
        /// How often the account has come back to this subject from another. An account that keeps coming
        /// back shows panes side by side, and these are then each other's rivals.
        int returns = 0;

        [[nodiscard]] bool isActive(Clock::time_point now) const {
            return now - last < activeFor && !account.expired();
        }
    };
    using Key = std::pair<std::uintptr_t, std::size_t>;

    mutable std::mutex mutex_;
    std::map<Key, Client> clients_;
    std::size_t sweepAt_ = 0;
};

}  // namespace voxcast
