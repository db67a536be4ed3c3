#pragma once

namespace voxcast {

/// One connection's share of the lanes' time. Only the scheduler touches its fields.
struct Account {
    double servedUntil = 0;
    double lastCost = 0;
    int pending = 0;
};

}  // namespace voxcast
