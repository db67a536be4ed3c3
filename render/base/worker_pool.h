#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace voxcast {

/// Threads for work that blocks or takes long, in the order given. oneTBB's threads must not block.
class WorkerPool {
public:
    explicit WorkerPool(unsigned threads);
    ~WorkerPool() { stop(); }

    /// `work` must not throw.
    void post(std::function<void()> work);

    /// Waits for the work that is running. The rest never runs.
    void stop();

private:
    void run(const std::stop_token& stopping);

    /// Guards the queue.
    std::mutex mutex_;
    std::condition_variable_any posted_;
    std::deque<std::function<void()>> queue_;
    std::vector<std::jthread> threads_;
};

}  // namespace voxcast
