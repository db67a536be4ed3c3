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
    /// Stays the same while a viewer moves through the same volumes and meshes in the same way.
    std::size_t subject = 0;
    /// A hash of each texture's key, and its bytes.
    std::vector<std::pair<std::size_t, std::size_t>> textures;
    /// With all else that a frame takes.
    std::size_t bytes = 0;
    /// Whether it names its level, and so cannot make do with less.
    bool fixed = false;
    /// As `textures`, but no coarser level makes them smaller.
    std::map<std::size_t, std::size_t> meshes;

    bool operator==(const Demand&) const = default;
};

Demand demandOf(const ResolvedView& view, const ScenePlan& plan);

/// Divides the budget between viewers who take turns. One who starts on a subject may evict anything, so an
/// idle tab costs it nothing; whoever asks again after that is its rival for a while. Thread-safe.
class MemoryShares {
public:
    using Clock = std::chrono::steady_clock;
    /// How long a viewer counts as active after a frame; longer if it had to wait for its voxels.
    static constexpr std::chrono::seconds kActiveFor{3};

    /// Call it for each frame, and now and then while one waits.
    void note(const std::shared_ptr<Account>& account, const Demand& demand, Clock::time_point now,
              Clock::duration waited = {});

    /// All of `budget` if the demand that was noted fits beside its rivals'. Otherwise all get their
    /// meshes, those who want little else get that, and the others get equal parts of the rest.
    [[nodiscard]] std::size_t shareOf(const Account& account, std::size_t subject, std::size_t budget,
                                      Clock::time_point now) const;

private:
    struct Viewer {
        /// It also keeps the address in the key from being used again.
        std::weak_ptr<Account> account;
        Demand demand;
        Clock::time_point since;
        Clock::time_point last;
        Clock::duration activeFor = kActiveFor;
        /// How often the account has come back to this subject from another.
        int returns = 0;

        [[nodiscard]] bool isActive(Clock::time_point now) const {
            return now - last < activeFor && !account.expired();
        }
    };
    using Key = std::pair<std::uintptr_t, std::size_t>;

    mutable std::mutex mutex_;
    std::map<Key, Viewer> viewers_;
    std::size_t sweepAt_ = 0;
};

}  // namespace voxcast
