#pragma once

#include "cli/bench/client.h"
#include "cli/bench/usage.h"
#include "cli/commands.h"

// The parts of the report. A figure that could not be measured is not a number, which JSON writes as null.
namespace voxcast::bench {

Json describeDrag(const BenchOptions& options, const Drag& drag, const std::deque<Client>& clients);

/// Reports how long the slowest client waited, after its last view, for the full-size and the lossless frame.
Json describeRest(const std::deque<Client>& clients);

/// Reports the worst delay in the drags that interrupted a lossless frame.
Json describeInterruption(const std::deque<Client>& clients);

Json describeMemory(const Usage& usage);

/// Reports the growth in memory from `before` to `after`, divided among `clients`.
Json describeGrowth(const Usage& before, const Usage& after, int clients);

}  // namespace voxcast::bench
