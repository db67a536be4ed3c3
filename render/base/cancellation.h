#pragma once

#include <functional>

namespace voxcast {

/// Says whether some work is no longer wanted. Any thread may call it, and once it is true it stays true.
using IsUnwanted = std::function<bool()>;

/// Marks all that this thread does, while the scope lives, as one piece of work that can be cancelled.
/// Readers run deep inside codec libraries, which have no place for such an argument, so the thread carries
/// it.
class CancelScope {
public:
    explicit CancelScope(IsUnwanted isUnwanted);
    CancelScope(const CancelScope&) = delete;
    CancelScope& operator=(const CancelScope&) = delete;
    ~CancelScope();

    /// Gives this thread's test, for a thread that helps with the same work and ends before this scope does.
    static IsUnwanted current();

private:
    IsUnwanted isUnwanted_;
    const IsUnwanted* outer_;
};

/// Throws ErrorKind::Cancelled if this thread's work is no longer wanted. Each look at a file calls it, so
/// only a loop that can run for long without one needs to.
void stopIfUnwanted();

}  // namespace voxcast
