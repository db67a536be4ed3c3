#include "render/scheduler.h"

#include "render/stopwatch.h"

namespace voxcast {

Scheduler::Scheduler(Backend& backend, int lanes) : queue_(std::max(1, lanes / 2)) {
    try {
        std::vector<std::future<void>> starts;
        for (int i = 0; i < lanes; ++i) {
            std::promise<void> started;
            starts.push_back(started.get_future());
            threads_.emplace_back(&Scheduler::runLane, this, std::ref(backend), std::move(started));
        }
        for (auto& start : starts) start.get();
    } catch (...) {
        stop();
        throw;
    }
}

Scheduler::~Scheduler() {
    stop();
}

void Scheduler::submit(std::shared_ptr<Account> account, std::unique_ptr<Task> task) {
    const bool isLong = task->isLong();
    {
        const std::lock_guard lock(mutex_);
        queue_.push({std::move(task), std::move(account), isLong});
    }
    changed_.notify_one();
}

void Scheduler::stop() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_all();
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
}

void Scheduler::runLane(Backend& backend, std::promise<void> started) {
    std::unique_ptr<Lane> lane;
    try {
        lane = backend.makeLane();
    } catch (...) {
        started.set_exception(std::current_exception());
        return;
    }
    started.set_value();

    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return stopping_ || queue_.ready(); });
        if (stopping_) break;
        auto turn = queue_.pop();
        if (queue_.ready()) changed_.notify_one();
        lock.unlock();

        const Stopwatch stopwatch;
        if (!turn.work->runSlice(*lane)) turn.work.reset();

        lock.lock();
        queue_.finish(turn, stopwatch.milliseconds());
        if (turn.work) queue_.push(std::move(turn));
    }
}

}  // namespace voxcast
