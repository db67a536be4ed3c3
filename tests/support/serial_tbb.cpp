// Linked into every program under ThreadSanitizer, which cannot see how a distribution's oneTBB hands work
// between its threads. Parallel loops then run on their caller's thread. All of voxcast's own threads still
// run at once, and nothing is suppressed.
#include <oneapi/tbb/global_control.h>

namespace {

const tbb::global_control oneThread(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace
