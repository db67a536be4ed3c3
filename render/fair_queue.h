#pragma once

#include <algorithm>
#include <map>
#include <memory>

#include "render/account.h"

namespace voxcast {

/// Start-time fair queueing: the next turn goes to whoever has had the least time. Time spent idle is
/// not saved up. Long work gets a limited number of turns at once. Not thread-safe.
template <typename Work>
class FairQueue {
public:
    struct Turn {
        Work work;
        std::shared_ptr<Account> account;
        bool isLong = false;
    };

    explicit FairQueue(int longTurnsAtOnce) : longTurnsFree_(longTurnsAtOnce) {}

    void push(Turn turn) {
        Account& account = *turn.account;
        account.servedUntil = std::max(account.servedUntil, now_);
        // Booking the likely cost now keeps one account's many requests from all going first.
        const double start = account.servedUntil + account.lastCost * account.pending++;
        (turn.isLong ? long_ : short_).emplace(start, std::move(turn));
    }

    [[nodiscard]] bool ready() const { return !short_.empty() || longReady(); }

    /// Needs ready(). Report the turn's cost with finish().
    Turn pop() {
        const bool takeLong =
            longReady() && (short_.empty() || long_.begin()->first <= short_.begin()->first);
        auto& turns = takeLong ? long_ : short_;
        auto first = turns.extract(turns.begin());
        now_ = std::max(now_, first.key());
        if (takeLong) --longTurnsFree_;
        return std::move(first.mapped());
    }

    void finish(const Turn& turn, double cost) {
        turn.account->servedUntil += cost;
        turn.account->lastCost = cost;
        --turn.account->pending;
        if (turn.isLong) ++longTurnsFree_;
    }

private:
    [[nodiscard]] bool longReady() const { return !long_.empty() && longTurnsFree_ > 0; }

    std::multimap<double, Turn> short_;
    std::multimap<double, Turn> long_;
    double now_ = 0;
    int longTurnsFree_;
};

}  // namespace voxcast
