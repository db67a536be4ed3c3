#include "cli/idle_trim.h"

#include <malloc.h>

#include <utility>

namespace voxcast {

void IdleTrim::look() {
    constexpr std::clock_t kRestingTime = CLOCKS_PER_SEC / 50;
    const std::clock_t used = std::clock();
    const bool resting = used - std::exchange(atLastLook_, used) < kRestingTime;
    if (!resting || used - atLastTrim_ < kRestingTime) return;
    malloc_trim(0);
    atLastTrim_ = std::clock();
}

}  // namespace voxcast
