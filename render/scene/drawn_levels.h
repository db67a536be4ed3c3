#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "render/scene/memory_shares.h"

namespace voxcast {

/// Remembers the level at which each client's demands were last drawn, however long ago. Thread-safe.
class DrawnLevels {
public:
    void record(const std::weak_ptr<Account>& account, const Demand& demand, int level) {
        const std::lock_guard lock(mutex_);
        if (levels_.size() >= sweepAt_) {
            std::erase_if(levels_, [](const auto& entry) { return entry.first.expired(); });
            sweepAt_ = 2 * levels_.size() + 64;
        }
        auto& bySubject = levels_[account];
        if (bySubject.size() >= kMostSubjects) bySubject.clear();
        bySubject[demand.subject] = {demand, level};
    }

    [[nodiscard]] std::optional<int> find(const std::weak_ptr<Account>& account, const Demand& demand) const {
        const std::lock_guard lock(mutex_);
        const auto own = levels_.find(account);
        if (own == levels_.end()) return std::nullopt;
        const auto drawn = own->second.find(demand.subject);
        if (drawn == own->second.end() || drawn->second.demand != demand) return std::nullopt;
        return drawn->second.level;
    }

private:
    static constexpr std::size_t kMostSubjects = 256;

    struct Drawn {
        Demand demand;
        int level = 0;
    };

    mutable std::mutex mutex_;
    std::map<std::weak_ptr<Account>, std::map<std::size_t, Drawn>, std::owner_less<>> levels_;
    std::size_t sweepAt_ = 0;
};

}  // namespace voxcast
