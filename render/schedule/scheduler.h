#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "render/backend/backend.h"
#include "render/schedule/fair_queue.h"

namespace voxcast {

/// A GPU runs its lanes' jobs in turn, so each long slice at once adds its time to a short frame's wait.
/// Two keep it busy. Only they draw meshes, since each lane that does keeps its own copies.
inline constexpr int kMostLongLanes = 2;

/// Work for the lanes, in slices that may each run on a different one.
class Task {
public:
    virtual ~Task() = default;
    /// Returns whether there is more to do. It reports its own failures, and must not throw.
    virtual bool runTurn(Lane& lane) = 0;
    [[nodiscard]] virtual WorkKind kind() const { return WorkKind::Short; }
};

/// Owns the lanes and their threads, and shares their measured time fairly between accounts.
class Scheduler {
public:
    /// Throws if the first lane cannot be made. The others are made while it is already at work.
    Scheduler(Backend& backend, int lanes);
    ~Scheduler();

    void submit(std::shared_ptr<Account> account, std::unique_ptr<Task> task);

    /// Has the lanes drop their copies of evicted meshes, as soon as they are between slices.
    void tidyLanes();

    /// Waits for the slices that are running. The rest never run.
    void stop();

private:
    struct Worker {
        bool takesLong = false;
        bool called = false;
        bool untidy = false;
        std::condition_variable call;
        std::thread thread;
    };

    void work(Worker& worker, Lane& lane);
    /// Null if nobody is idle who could take what is queued.
    Worker* callIdleWorker();

    /// Guards the queue, its accounts, the flags and the list of the idle.
    std::mutex mutex_;
    FairQueue<std::unique_ptr<Task>> queue_;
    bool stopping_ = false;
    /// The last to become idle is called first: its core is awake and its caches are warm.
    std::vector<Worker*> idle_;
    std::deque<Worker> workers_;
};

}  // namespace voxcast
