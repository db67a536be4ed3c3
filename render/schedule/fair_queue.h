#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>

#include "render/schedule/account.h"

namespace voxcast {

/// The kind of a task's turns decides which lanes take them, and how soon.
enum class WorkKind : std::uint8_t {
    /// Any lane takes short work.
    Short,
    /// The tiles of a costly frame keep to the lanes for long work while short work is being asked for.
    /// Otherwise they take more lanes, so that one tile's longest rays do not leave the GPU idle.
    Tiled,
    /// Only some lanes take long work (see kMostLongLanes).
    Long,
    /// Resting work is long work that improves a picture which its client already has.
    Resting,
};

/// Each role takes the work of those before it too.
enum class LaneRole : std::uint8_t { Short, Tiled, Long };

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
        if (turn.kind == WorkKind::Short) sinceShort_ = 0;
        Turns& turns = turns_[static_cast<std::size_t>(turn.kind)];
        turns.emplace(start, std::move(turn));
    }

    /// Returns whether any turn is queued that not every lane takes.
    [[nodiscard]] bool hasLong() const {
        return !turnsOf(WorkKind::Tiled).empty() || !turnsOf(WorkKind::Long).empty() ||
               !turnsOf(WorkKind::Resting).empty();
    }
    [[nodiscard]] bool hasWorkFor(LaneRole role) const {
        return firstAwaitedKind(role) || (role == LaneRole::Long && !turnsOf(WorkKind::Resting).empty());
    }

    /// Takes the next turn. hasWorkFor(role) must be true. Report the turn's cost with finish().
    Turn pop(LaneRole role) {
        ++running_;
        const std::optional<WorkKind> kind = firstAwaitedKind(role);
        const bool restingDue = !kind || (restingDebt_ <= 0 && restingTurns_ == 0);
        if (role == LaneRole::Long && !turnsOf(WorkKind::Resting).empty() && restingDue) {
            ++restingTurns_;
            return takeFirst(WorkKind::Resting, restingNow_);
        }
        return takeFirst(*kind, now_);
    }

    void finish(const Turn& turn, double cost) {
        Account::Share& share = shareOf(turn);
        // The charge is capped, or a turn that met a stall in the driver would cost its client dozens of
        // rounds.
        share.servedUntil += std::min(cost, kMostOfUsual * share.usualCost + kLeastStall);
        share.usualCost = (share.usualCost + std::min(cost, 4 * (share.usualCost + kLeastStall))) / 2;
        --share.pending;
        if (turn.kind != WorkKind::Short) sinceShort_ += cost;
        // The virtual clock also advances as work is done. New accounts start at the present, so an endless
        // stream of them would otherwise stop the clock and starve all other accounts.
        if (turn.kind == WorkKind::Resting) {
            restingNow_ += cost / static_cast<double>(turnsOf(WorkKind::Resting).size() + restingTurns_--);
            restingDebt_ = cost * kOthersForResting;
        } else {
            std::size_t sharers = running_;
            for (const WorkKind kind : kAwaitedKinds) sharers += turnsOf(kind).size();
            now_ += cost / static_cast<double>(sharers);
            restingDebt_ -= cost;
        }
        --running_;
    }

private:
    using Turns = std::multimap<double, Turn>;

    static constexpr double kOthersForResting = 9;
    static constexpr double kMostOfUsual = 3;
    static constexpr double kLeastStall = 1;
    /// Short work counts as asked for until other work has had this much time since the last. That is several
    /// times the gap between a moving pane's frames.
    static constexpr double kQuietAfter = 200;
    static constexpr std::array kAwaitedKinds{WorkKind::Long, WorkKind::Tiled, WorkKind::Short};

    static Account::Share& shareOf(const Turn& turn) {
        return turn.kind == WorkKind::Resting ? turn.account->resting : turn.account->awaited;
    }

    [[nodiscard]] const Turns& turnsOf(WorkKind kind) const { return turns_[static_cast<std::size_t>(kind)]; }

    [[nodiscard]] bool takes(LaneRole role, WorkKind kind) const {
        return role == LaneRole::Long || kind == WorkKind::Short ||
               (role == LaneRole::Tiled && kind == WorkKind::Tiled && sinceShort_ >= kQuietAfter);
    }

    /// Returns the kind of the earliest turn that the lane may take, apart from resting ones.
    [[nodiscard]] std::optional<WorkKind> firstAwaitedKind(LaneRole role) const {
        std::optional<WorkKind> first;
        for (const WorkKind kind : kAwaitedKinds) {
            if (turnsOf(kind).empty() || !takes(role, kind)) continue;
            if (!first || turnsOf(kind).begin()->first < turnsOf(*first).begin()->first) first = kind;
        }
        return first;
    }

    Turn takeFirst(WorkKind kind, double& now) {
        Turns& turns = turns_[static_cast<std::size_t>(kind)];
        auto first = turns.extract(turns.begin());
        now = std::max(now, first.key());
        return std::move(first.mapped());
    }

    /// These are indexed by WorkKind.
    std::array<Turns, 4> turns_;
    double sinceShort_ = kQuietAfter;
    double now_ = 0;
    double restingNow_ = 0;
    /// The time that other work is owed for the last resting turn.
    double restingDebt_ = 0;
    std::size_t restingTurns_ = 0;
    std::size_t running_ = 0;
};

}  // namespace voxcast
