#pragma once

#include <functional>
#include <memory>

namespace voxcast {

/// Threads for work that blocks or takes long, in the order given.
class WorkerPool {
public:
    explicit WorkerPool(unsigned threads);
    ~WorkerPool();

    /// `work` must not throw.
    void post(std::function<void()> work);

    /// Waits for the work that is running. The rest never runs.
    void stop();

private:
    struct Threads;
    std::unique_ptr<Threads> threads_;
};

}  // namespace voxcast
