#pragma once

#include "render/scene/memory_shares.h"

namespace voxcast {

/// The claim of the request that is first in line for room. A finished picture never takes a coarser level
/// because of other clients, so pictures that do not fit together take turns: whatever is in a claim's way
/// lets go of its voxels, and lines up behind it.
struct Claim {
    Demand demand;
    std::size_t capacity = 0;
    /// Whether it has waited so long that even the pictures that fit beside it, one by one, must make way.
    bool overdue = false;

    [[nodiscard]] bool leavesRoomFor(const Demand& other) const {
        return fitTogether({&demand, &other}, capacity);
    }
    [[nodiscard]] bool displaces(const Demand& other) const { return overdue || !leavesRoomFor(other); }
    [[nodiscard]] std::size_t roomBeside() const { return capacity - std::min(capacity, demand.bytes); }
};

/// This is null while nobody waits for room.
using ClaimPtr = std::shared_ptr<const Claim>;

}  // namespace voxcast
