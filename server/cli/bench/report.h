#pragma once

#include "cli/bench/client.h"
#include "cli/bench/usage.h"
#include "cli/commands.h"

// The parts of the report. A figure that could not be measured is not a number, which JSON writes as null.
namespace voxcast::bench {

Json describeDrag(const BenchOptions& options, const Drag& drag, const std::deque<Client>& clients);

/// The slowest client's times from its last view.
Json describeRest(const std::deque<Client>& clients);

/// The delays of the drags that interrupted a lossless frame.
Json describeInterruption(const std::deque<Client>& clients);

Json describeMemory(const Usage& usage);

/// The growth from `before` to `after`, shared out among `clients`.
Json describeGrowth(const Usage& before, const Usage& after, int clients);

}  // namespace voxcast::bench
