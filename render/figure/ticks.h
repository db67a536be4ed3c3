#pragma once

#include <string>
#include <vector>

#include "render/look/window.h"

namespace voxcast {

struct Tick {
    double value = 0;
    /// A minor tick has none.
    std::string label;
};

struct Ticks {
    std::vector<Tick> ticks;
    /// The labels are to be multiplied by ten to this power.
    int exponent = 0;
};

/// Returns the largest 1, 2 or 5 times a power of ten that is at most `limit`, which must be positive.
double roundNumberUpTo(double limit);

/// Chooses at least two values along a colour bar, whose labels do not touch. They are the decades of a
/// logarithmic bar, the `threshold` and the ends of a bar that crosses one, and round numbers otherwise.
/// `room` is the bar's length in units of the labels' size.
Ticks ticksFor(const Window& range, double threshold, double room);

}  // namespace voxcast
