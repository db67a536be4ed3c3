#pragma once

#include <ctime>

namespace voxcast {

/// Bounds the freed memory that each thread keeps, which no trim reaches. Call it before threads start.
void limitFreedMemory();

/// Gives freed memory back to the system. glibc keeps it for reuse, so the memory of a crowd that has left
/// would go on showing as resident. Giving it back stalls other threads' allocations, so this waits until the
/// process has come to rest.
class IdleTrim {
public:
    /// Call it about once a second.
    void check();

private:
    std::clock_t atLastCheck_ = 0;
    std::clock_t atLastTrim_ = 0;
};

}  // namespace voxcast
