#pragma once

#include <array>
#include <atomic>

namespace voxcast {

/// What the renderer keeps for one connection.
struct Account {
    /// Of the lanes' time. Only the scheduler touches it.
    struct Share {
        double servedUntil = 0;
        /// Of its recent turns.
        double usualCost = 0;
        int pending = 0;
    };

    Share awaited;
    /// Apart, so that refining a picture does not hold up the next move.
    Share resting;
    /// For each mode and lighting, what the last frame took for each step that it might have made. 0 if
    /// there was none.
    std::array<std::array<std::atomic<float>, 4>, 6> millisecondsPerStep{};
};

}  // namespace voxcast
