#pragma once

#include <optional>
#include <vector>

#include "kernels/data/job.h"

// Which stored values a layer's rays look for. Its distance maps lead to those.
namespace voxcast {

/// Returns the values whose cells a ray must visit, or nothing if that is all of them. `visible` are those
/// that the layer's table shows.
std::optional<kernels::VisibleValues> valuesThatMatter(const kernels::Layer& layer, kernels::Method method,
                                                       const kernels::VisibleValues& visible);

/// A layer's ladder, before its maps are built.
struct LadderPlan {
    kernels::Ladder ladder;
    /// The values that each map leads to. There are none in a method that has no use for a ladder.
    std::vector<kernels::VisibleValues> rungs;
};

LadderPlan planLadder(const kernels::Layer& layer, kernels::Method method);

}  // namespace voxcast
