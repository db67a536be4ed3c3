#pragma once

#include <array>
#include <atomic>

namespace voxcast {

/// What the renderer keeps for one client.
struct Account {
    /// The account's share of the lanes' time, in milliseconds. Only the scheduler touches it.
    struct Share {
        /// The time on the fair queue's virtual clock up to which the account has been served.
        double servedUntil = 0;
        /// A running mean of what its recent turns cost.
        double usualCost = 0;
        /// The number of its turns that are queued or running.
        int pending = 0;
    };

    /// The share for work that the client is waiting for.
    Share awaited;
    /// Resting work has a separate share, so that refining a picture does not hold up the client's next move.
    Share resting;
    /// The last frame's time divided by the most steps that its rays could have taken, indexed by mode and
    /// then by lighting. An entry is 0 until such a frame has been timed.
    std::array<std::array<std::atomic<float>, 4>, 6> millisecondsPerStep{};
};

}  // namespace voxcast
