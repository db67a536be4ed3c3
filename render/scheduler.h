#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "render/backend.h"
#include "render/fair_queue.h"

namespace voxcast {

/// Work for the lanes, in slices that may each run on a different one.
class Task {
public:
    virtual ~Task() = default;
    /// Returns whether there is more to do. It reports its own failures, and must not throw.
    virtual bool runSlice(Lane& lane) = 0;
    /// Long tasks get at most half of the lanes.
    [[nodiscard]] virtual bool isLong() const = 0;
};

/// Owns the lanes and their threads, and shares their measured time fairly between accounts.
class Scheduler {
public:
    /// Throws if a lane cannot be made.
    Scheduler(Backend& backend, int lanes);
    ~Scheduler();

    void submit(std::shared_ptr<Account> account, std::unique_ptr<Task> task);

    /// Waits for the slices that are running. The rest never run.
    void stop();

private:
    void runLane(Backend& backend, std::promise<void> started);

    /// Guards the queue, its accounts and the flag.
    std::mutex mutex_;
    std::condition_variable changed_;
    FairQueue<std::unique_ptr<Task>> queue_;
    bool stopping_ = false;
    std::vector<std::thread> threads_;
};

}  // namespace voxcast
