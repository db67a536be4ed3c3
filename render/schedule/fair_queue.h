#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>

#include "render/schedule/account.h"

namespace voxcast {

/// The kind of a task's turns decides which lanes take them, and how soon.
enum class WorkKind : std::uint8_t {
    /// Any lane takes short work.
    Short,
    /// Only some lanes take long work (see kMostLongLanes).
    Long,
    /// Resting work is long work that improves a picture which its client already has.
    Resting,
};

/// Orders turns by start-time fair queueing: the next turn goes to the account that has had the least time.
/// An idle account does not save up time. Resting work gets the time that other work leaves, and at least a
/// tenth. The class is not thread-safe.
template <typename Work>
class FairQueue {
public:
    struct Turn {
        Work work;
        std::shared_ptr<Account> account;
        WorkKind kind = WorkKind::Short;
    };

    void push(Turn turn) {
        Account::Share& share = shareOf(turn);
        share.servedUntil = std::max(share.servedUntil, turn.kind == WorkKind::Resting ? restingNow_ : now_);
        // Booking the likely cost now keeps one account's many requests from all going first.
        const double start = share.servedUntil + share.usualCost * share.pending++;
        Turns& turns =
            turn.kind == WorkKind::Short ? short_ : (turn.kind == WorkKind::Long ? long_ : resting_);
        turns.emplace(start, std::move(turn));
    }

    [[nodiscard]] bool hasShort() const { return !short_.empty(); }
    [[nodiscard]] bool hasLong() const { return !long_.empty() || !resting_.empty(); }

    /// Takes the next turn. hasShort() must be true, or hasLong() if the lane `takesLong`. Report the turn's
    /// cost with finish().
    Turn pop(bool takesLong) {
        ++running_;
        const bool restingDue =
            (short_.empty() && long_.empty()) || (restingDebt_ <= 0 && restingTurns_ == 0);
        if (takesLong && !resting_.empty() && restingDue) {
            ++restingTurns_;
            return takeFirst(resting_, restingNow_);
        }
        const bool longFirst =
            takesLong && !long_.empty() && (short_.empty() || long_.begin()->first <= short_.begin()->first);
        return takeFirst(longFirst ? long_ : short_, now_);
    }

    void finish(const Turn& turn, double cost) {
        Account::Share& share = shareOf(turn);
        // The charge is capped, or a turn that met a stall in the driver would cost its client dozens of
        // rounds.
        share.servedUntil += std::min(cost, kMostOfUsual * share.usualCost + kLeastStall);
        share.usualCost = (share.usualCost + std::min(cost, 4 * (share.usualCost + kLeastStall))) / 2;
        --share.pending;
        // The virtual clock also advances as work is done. New accounts start at the present, so an endless
        // stream of them would otherwise stop the clock and starve all other accounts.
        if (turn.kind == WorkKind::Resting) {
            restingNow_ += cost / static_cast<double>(resting_.size() + restingTurns_--);
            restingDebt_ = cost * kOthersForResting;
        } else {
            now_ += cost / static_cast<double>(short_.size() + long_.size() + running_);
            restingDebt_ -= cost;
        }
        --running_;
    }

private:
    using Turns = std::multimap<double, Turn>;

    static constexpr double kOthersForResting = 9;
    static constexpr double kMostOfUsual = 3;
    static constexpr double kLeastStall = 1;

    static Account::Share& shareOf(const Turn& turn) {
        return turn.kind == WorkKind::Resting ? turn.account->resting : turn.account->awaited;
    }

    static Turn takeFirst(Turns& turns, double& now) {
        auto first = turns.extract(turns.begin());
        now = std::max(now, first.key());
        return std::move(first.mapped());
    }

    Turns short_;
    Turns long_;
    Turns resting_;
    double now_ = 0;
    double restingNow_ = 0;
    /// The time that other work is owed for the last resting turn.
    double restingDebt_ = 0;
    std::size_t restingTurns_ = 0;
    std::size_t running_ = 0;
};

}  // namespace voxcast
