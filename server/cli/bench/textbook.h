#pragma once

#include "cli/bench/motion.h"
#include "cli/commands.h"

namespace voxcast::bench {

/// Times the plain way to the same frames, one at a time and without a network: every sample, a copy to the
/// host, and libjpeg-turbo.
Json timeTextbookPath(const BenchOptions& options, bool onGpu, Json view, const Motion& motion,
                      double seconds);

}  // namespace voxcast::bench
